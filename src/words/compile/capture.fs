\ Internal: the routine that all closures share.
0 constant (closure-code)

\ Internal: a closure's block on the heap.
: (heap-block) ( u -- addr ) allocate throw ;

\ Internal: a closure's block from the program's allocator.
: (chosen-block) ( allocator u -- addr ) swap execute ;

\ Internal: write the header that makes a block a closure.
: (closure) ( block action -- xt ) over 2 th ! dup 3 th over cell+ ! (closure-code) over ! ;

\ Internal: store a cell in a closure.
: (capture) ( x xt offset -- xt ) rot third rot + ! ;

\ Internal: store a float in a closure.
: (capture-float) ( xt offset -- xt ) ( F: r -- ) over + f! ;

\ Free a closure that is on the heap.
: free-closure ( xt -- ) free throw ;

\ Internal: free the closure that has this body.
: (free-body) ( addr -- ) -3 th free-closure ;
