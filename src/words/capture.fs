\ Internal: a closure's block on the heap.
: (heap-block) ( u -- addr ) allocate throw ;

\ Internal: a closure's block from the program's allocator.
: (chosen-block) ( allocator xt u -- xt addr ) swap >r swap execute r> swap ;

\ Internal: free a closure's block.
: (free-block) ( addr -- ) free throw ;

\ Free a closure that is on the heap.
: free-closure ( xt -- ) >body (free-block) ;
