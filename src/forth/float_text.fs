\ How many significant digits F. FE. and FS. print; 15 at first.
: precision ( -- u ) (precision) @ ;

\ Make F. FE. and FS. print u significant digits.
: set-precision ( u -- ) (precision) ! ;

\ A float as F>BUF-RDP stores it, in the buffer of pictured output.
: f>str-rdp ( width places least -- addr width ) ( F: r -- )
    2>r <# 0 ?do bl hold loop 0 0 #> 2dup 2r> f>buf-rdp ;

\ Print a float as F>BUF-RDP stores it.
: f.rdp ( width places least -- ) ( F: r -- )
    2>r <<# 0 ?do bl hold loop 0 0 #> 2dup 2r> f>buf-rdp type #>> ;

\ Print the depth and the items of the float stack.
: f.s ( -- ) ." <" fdepth 0 dec.r ." > " 0 fdepth -do i 1- fpick e. space 1 -loop ;

\ Internal: room for the digits of F$.
64 buffer: (digits)

\ The digits that F$ stored.
: scratch ( -- addr u ) (digits) precision 64 min ;

\ Store PRECISION digits of a float for SCRATCH, print its sign, and give the place of its point.
: f$ ( -- n ) ( F: r -- ) scratch represent drop if '-' emit then ;

\ Print n zeros.
: zeros ( n -- ) 0 +do '0' emit loop ;

\ A string without the zeros at its end.
: -zeros ( addr u1 -- addr u2 ) begin dup while 2dup + 1- c@ '0' = while 1- repeat then ;
