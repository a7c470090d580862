\ Define a variable for a pair, which holds zeros.
: 2variable ( "name" -- ) create 0 , 0 , ;

\ Append a pair to data space, as 2! stores it.
: 2, ( x1 x2 -- ) , , ;

\ Add to the double at addr.
: 2+! ( d addr -- ) dup >r 2@ d+ r> 2! ;

\ Do the doubles differ?
: d<> ( d1 d2 -- flag ) d= 0= ;

\ Is d1 greater than d2?
: d> ( d1 d2 -- flag ) 2swap d< ;

\ Is d1 at most d2?
: d<= ( d1 d2 -- flag ) d> 0= ;

\ Is d1 at least d2?
: d>= ( d1 d2 -- flag ) d< 0= ;

\ Is ud1 greater than ud2?
: du> ( ud1 ud2 -- flag ) 2swap du< ;

\ Is ud1 at most ud2?
: du<= ( ud1 ud2 -- flag ) du> 0= ;

\ Is ud1 at least ud2?
: du>= ( ud1 ud2 -- flag ) du< 0= ;

\ Is the double other than zero?
: d0<> ( d -- flag ) or 0<> ;

\ Is the double positive?
: d0> ( d -- flag ) 0 0 d> ;

\ Is the double zero or negative?
: d0<= ( d -- flag ) d0> 0= ;

\ Is the double zero or positive?
: d0>= ( d -- flag ) nip 0>= ;

\ The lesser double.
: dmin ( d1 d2 -- d ) 2over 2over d> if 2swap then 2drop ;

\ The greater double.
: dmax ( d1 d2 -- d ) 2over 2over d< if 2swap then 2drop ;

\ Halve a double, rounding down.
: d2/ ( d1 -- d2 ) swap 1 rshift over 63 lshift or swap 2/ ;

\ Shift a double left by n modulo 128 bits.
: dlshift ( ud1 n -- ud2 )
    dup 64 and if nip lshift 0 swap exit then
    >r r@ lshift over 1 rshift r@ invert rshift or swap r> lshift swap ;

\ Internal: the low cell of a double that is shifted right by n modulo 64 bits.
: (shifted-low) ( d n -- x ) >r 2* r@ invert lshift swap r> rshift or ;

\ Shift a double right by n modulo 128 bits, filling with zeros.
: drshift ( ud1 n -- ud2 )
    dup 64 and if rshift nip 0 exit then 2dup rshift >r (shifted-low) r> ;

\ Shift a double right by n modulo 128 bits, keeping the sign.
: darshift ( d1 n -- d2 )
    dup 64 and if arshift nip s>d exit then 2dup arshift >r (shifted-low) r> ;

\ Rotate a double left by n bits.
: drol ( ud1 n -- ud2 ) >r 2dup r@ dlshift 2swap r> negate drshift rot or -rot or swap ;

\ Rotate a double right by n bits.
: dror ( ud1 n -- ud2 ) negate drol ;

\ Divide an unsigned double, with a double quotient.
: ud/mod ( ud1 u -- remainder ud2 ) >r r@ u/mod r> swap >r um/mod r> ;

\ Divide a double by an unsigned cell, rounding down.
: du/mod ( d u -- remainder quotient ) over 0< over and rot + swap um/mod ;

\ Scale d1 by n1 over n2, through three cells, rounding down.
: m*/ ( d1 n1 n2 -- d2 )
    2dup xor fourth xor 0< >r abs >r abs -rot dabs
    third um* 2swap um* swap >r 0 d+ r> -rot
    r@ um/mod r> swap >r um/mod r>
    r> if dnegate rot 0<> m+ else rot drop then ;

\ Run xt with u as the BASE.
: base-execute ( i*x xt u -- j*x ) base @ >r base ! catch r> base ! throw ;

\ Print a number in decimal, and a space.
: dec. ( n -- ) base @ swap decimal . base ! ;

\ Print a number in decimal at the right of a field.
: dec.r ( n width -- ) base @ -rot decimal .r base ! ;

\ Print a dollar sign, a number in hexadecimal, and a space.
: hex. ( u -- ) '$' emit base @ swap hex u. base ! ;

\ The same as HEX.
: h. ( u -- ) hex. ;

\ Print a dollar sign and a number in hexadecimal at the right of a field.
: hex.r ( u width -- ) over 1 or log2 2 rshift - 2 - spaces '$' emit base @ swap hex 0 u.r base ! ;

\ Read an integer as the interpreter does, and set DPL.
: s>number? ( addr u -- d flag ) (read-integer) (unless-failed) (results) 2@ rot negate ;

\ Read an integer as the interpreter does, whether or not all of the text fits.
: s>number ( addr u -- d ) s>number? drop ;

\ Read an integer that has no minus sign.
: s>unumber? ( addr u -- ud flag ) 2dup s" -" string-prefix? if 2drop 0 0 false else s>number? then ;

\ Read an integer: -1 for a cell, a positive number for a double, and 0 if it is none.
: snumber? ( addr u -- 0 | n -1 | d u2 )
    s>number? 0= if 2drop 0 exit then dpl @ 0< if drop -1 else dpl @ 1+ then ;

\ Read a counted string as a double, and throw if it is no number.
: number ( addr -- d ) count s>number? 0= -13 and throw ;

\ Internal: the value of a digit in any base; more than any BASE if it is none.
: (digit) ( c -- u ) dup '0' - 10 u< if '0' - else 32 or 'a' - dup 26 u< if 10 + else drop -1 then then ;

\ The value of a digit in the present BASE.
: digit? ( c -- u true | false ) (digit) dup base @ u< dup 0= if nip then ;

\ Accumulate digits, and give what is left.
: >number ( ud1 addr1 u1 -- ud2 addr2 u2 )
    begin dup while over c@ (digit) dup base @ u< while
        -rot 2>r swap base @ * rot base @ um* d+ 2r> 1 /string
    repeat drop then ;

\ Print an address in hexadecimal, and a space.
: .addr. ( addr -- ) hex. ;
