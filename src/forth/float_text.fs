\ How many significant digits F. FE. and FS. print; 15 at first.
: precision ( -- u ) (precision) @ ;

\ Make F. FE. and FS. print u significant digits.
: set-precision ( u -- ) (precision) ! ;

\ Read a float; blanks are zero.
: >float ( addr u -- flag ) ( F: -- r | )
    \ The two failures are NaNs, which no text gives.
    (read-float) dup -16 u< if (bits>f) true else 1+ if -9 throw then false then ;

\ Store the first u digits of r, which is 0.digits times ten to the power n.
: represent ( addr u -- n negative finite ) ( F: r -- )
    (f>bits) { addr u bits } bits u (float-digits) throw  (results) 2@ swap addr u move
    bits (bits>f) fabs fdup infinity f< { finite } infinity f<= bits 0< and finite ;

\ Internal: print a float in the notation with this number.
: (print-float) ( notation -- ) ( F: r -- ) (f>bits) swap precision (float-text) throw (results) 2@ type ;

\ Print a float without an exponent, and a space.
: f. ( F: r -- ) 0 (print-float) ;

\ Print a float in scientific notation, and a space.
: fs. ( F: r -- ) 1 (print-float) ;

\ Print a float with a multiple of three as exponent, and a space.
: fe. ( F: r -- ) 2 (print-float) ;

\ Print the shortest literal that gives this float.
: e. ( F: r -- ) 3 (print-float) ;

\ Store a float in a field: with these places if that fits and shows the least digits, else with an exponent.
: f>buf-rdp ( addr width places least -- ) ( F: r -- )
    (results) 2! (f>bits) swap (float-field) throw  (results) 2@ rot swap move ;

\ A float as F>BUF-RDP stores it, in the buffer of pictured output.
: f>str-rdp ( width places least -- addr width ) ( F: r -- )
    2>r <# 0 ?do bl hold loop 0 0 #> 2dup 2r> f>buf-rdp ;

\ Print a float as F>BUF-RDP stores it.
: f.rdp ( width places least -- ) ( F: r -- )
    2>r <<# 0 ?do bl hold loop 0 0 #> 2dup 2r> f>buf-rdp type #>> ;

\ Print the depth and the items of the float stack.
: f.s ( -- ) ." <" fdepth 0 dec.r ." > " 0 fdepth -do i 1- fpick e. space 1 -loop ;

\ Internal: room for the digits of F$.
64 user-buffer: (digits)

\ The digits that F$ stored.
: scratch ( -- addr u ) (digits) precision 64 min ;

\ Store PRECISION digits of a float for SCRATCH, print its sign, and give the place of its point.
: f$ ( -- n ) ( F: r -- ) scratch represent drop if '-' emit then ;

\ Print n zeros.
: zeros ( n -- ) 0 +do '0' emit loop ;

\ A string without the zeros at its end.
: -zeros ( addr u1 -- addr u2 ) begin dup while 2dup + 1- c@ '0' = while 1- repeat then ;
