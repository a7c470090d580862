\ The variable that holds the block that LIST showed last.
variable scr

\ The characters in a line of a block.
64 constant c/l

\ The lines in a block.
16 constant l/s

\ Choose the block file.
: use ( "name" -- ) (name) open-blocks ;

\ A buffer for a block; the same as BLOCK.
: buffer ( u -- addr ) block ;

\ Write the changed blocks to the file, and free every buffer.
: flush ( -- ) save-buffers empty-buffers ;

\ Show a block.
: list ( u -- )
    dup block over scr ! ." Screen " over dec. swap updated? 0= if ." not " then ." modified" cr
    l/s 0 do i 2 dec.r space dup i c/l * + c/l type cr loop drop ;

\ Interpret the blocks from u1 to u2.
: thru ( i*x u1 u2 -- j*x ) 1+ swap u+do i load loop ;

\ Interpret the block n places after the present one.
: +load ( i*x n -- j*x ) blk @ + load ;

\ Interpret the blocks from n1 to n2 places after the present one.
: +thru ( i*x n1 n2 -- j*x ) blk @ + swap blk @ + swap thru ;

\ Go on with the next block.
: --> ( -- ) refill drop ; immediate
