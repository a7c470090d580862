\ Internal: pictured output grows down from the end of this.
512 buffer: (picture)

\ Internal: the bytes of pictured output so far.
variable (held)

\ Start pictured output.
: <# ( -- ) (held) off ;

\ Put a character before the pictured output.
: hold ( c -- )
    (held) @ 1+ dup 512 u> -17 and throw
    dup (held) ! (picture) 512 + swap - c! ;

\ Put a string before the pictured output.
: holds ( addr u -- ) begin dup while 1- 2dup + c@ hold repeat 2drop ;

\ Put a minus sign before the pictured output if n is negative.
: sign ( n -- ) 0< if '-' hold then ;

\ Put the last digit of ud1 before the pictured output.
: # ( ud1 -- ud2 )
    dup if base @ u/mod else 0 then >r
    base @ um/mod swap dup 9 > 7 and + '0' + hold r> ;

\ Put all digits of ud before the pictured output.
: #s ( ud -- 0 0 ) begin # 2dup or 0= until ;

\ End pictured output, and give the text.
: #> ( xd -- addr u ) 2drop (picture) 512 + (held) @ tuck - swap ;
