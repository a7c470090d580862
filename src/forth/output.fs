\ Internal: pictured output grows down from the end of this.
512 buffer: (picture)

\ Internal: the bytes of pictured output so far.
variable (held)

\ Internal: how many of those bytes belong to outer pictures.
variable (outer)

\ Start pictured output.
: <# ( -- ) (held) off (outer) off ;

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
: #> ( xd -- addr u ) 2drop (picture) 512 + (held) @ tuck - swap (outer) @ - ;

\ Start pictured output inside another picture, which #>> goes back to.
: <<# ( -- ) (outer) @ dup hold 8 rshift hold (held) @ (outer) ! ;

\ Release the text of the picture that <<# started.
: #>> ( -- )
    (outer) @ dup 0= -17 and throw
    dup 2 - (held) ! (picture) 512 + swap - w@ wbe (outer) ! ;
