\ Internal: pictured output grows down from the end of this.
512 user-buffer: (picture)

\ Internal: the bytes of pictured output so far.
user (held)

\ Internal: how many of those bytes belong to outer pictures.
user (outer)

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

\ Internal: the character for the value of a digit.
: (>digit) ( u -- c ) dup 9 > 7 and + '0' + ;

\ Internal: take the last digit from a double that needs both its cells.
: (last-wide-digit) ( ud1 -- ud2 c ) base @ ud/mod rot (>digit) ;

\ Internal: take the last digit from a double. Multiplying by the reciprocal of ten is quicker than dividing.
: (last-digit) ( ud1 -- ud2 c )
    dup if (last-wide-digit) exit then drop
    base @ 10 = if dup $CCCCCCCCCCCCCCCD um* nip 3 rshift tuck 10 * - '0' + else base @ u/mod swap (>digit) then 0 swap ;

\ Put the last digit of ud1 before the pictured output.
: # ( ud1 -- ud2 ) (last-digit) hold ;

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
