\ Printing integers. Their digits have a buffer of their own, so pictured output is left alone.

\ Internal: room for a double in binary, its sign and a space.
136 user-buffer: (numeral)

\ Internal: refuse the present base.
: (bad-base) ( -- ) s" numbers cannot be printed in a base below 2" -24 (explain) throw ; seldom

\ Internal: the digits of ud, which a space follows.
: (unsigned-text) ( ud -- addr u )
    base @ 2 < if (bad-base) then  (numeral) 135 + dup { end start }  bl end c!
    begin (last-digit) -1 +to start start c! 2dup or 0= until 2drop  start end start - ;

\ Internal: the sign and the digits of d, which a space follows.
: (signed-text) ( d -- addr u )
    dup 0< dup >r if dnegate then (unsigned-text) r> if -1 /string '-' third c! then ;

\ Internal: print a string at the right of a field.
: (right-aligned) ( addr u width -- ) 0 max over - spaces type ;

\ Print a double and a space.
: d. ( d -- ) (signed-text) 1+ type ;

\ Print an unsigned double and a space.
: ud. ( ud -- ) (unsigned-text) 1+ type ;

\ Print a number and a space.
: . ( n -- ) s>d (signed-text) 1+ type ;

\ Print an unsigned number and a space.
: u. ( u -- ) 0 ud. ;

\ Print a double at the right of a field.
: d.r ( d width -- ) >r (signed-text) r> (right-aligned) ;

\ Print an unsigned double at the right of a field.
: ud.r ( ud width -- ) >r (unsigned-text) r> (right-aligned) ;

\ Print a number at the right of a field.
: .r ( n width -- ) >r s>d r> d.r ;

\ Print an unsigned number at the right of a field.
: u.r ( u width -- ) 0 swap ud.r ;
