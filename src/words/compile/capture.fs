\ Internal: a closure's block on the heap.
: (heap-block) ( u -- addr ) allocate throw ;

\ Internal: a closure's block from the program's allocator.
: (chosen-block) ( allocator xt u -- xt addr ) swap >r swap execute r> swap ;

\ Internal: free a closure's block.
: (free-block) ( addr -- ) free throw ;

\ Internal: store a cell in a closure's block.
: (capture) ( x block offset -- block ) over >r + ! r> ;

\ Internal: store a float in a closure's block.
: (capture-float) ( block offset -- block ) ( F: r -- ) over + f! ;

\ Internal: the closure for a block, which is mostly the one that this site gave last.
: (closure-at) ( block site -- xt ) 2dup 2@ (epoch) @ = -rot = and if nip 2 th@ else (block-closure) then ;

\ Free a closure that is on the heap.
: free-closure ( xt -- ) >body (free-block) ;
