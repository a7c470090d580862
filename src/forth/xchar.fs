\ The bytes that a character takes in memory.
: xc-size ( xc -- u ) 1 over $7F u> - over $7FF u> - swap $FFFF u> - ;

\ Internal: the bytes of the character that starts with this one. One that can start none stands alone.
: (lead-size) ( c -- u ) 1 over $BF > - over $DF > - over $EF > - swap $F7 > 3 and - ;

\ Internal: is this a later byte of a character?
: (continues?) ( c -- flag ) $C0 and $80 = ;

\ Internal: add a later byte to a character.
: (continue) ( xc1 c -- xc2 ) dup (continues?) 0= -77 and throw $3F and swap 6 lshift or ;

\ Internal: the bits of a character in its first byte, and how many bytes follow.
: (lead) ( c -- xc u )
    dup (lead-size) 1- over $7F > over 0= and -77 and throw tuck dup 0> - $7F swap rshift and swap ;

\ The bytes of the first character of a string, as far as the string goes.
: x-size ( addr u1 -- u2 ) dup if swap c@ (lead-size) umin else nip then ;

\ Fetch a character, and step past it. Throws -77 if it is malformed.
: xc@+ ( addr1 -- addr2 xc ) count (lead) 0 ?do swap count rot swap (continue) loop ;

\ Fetch a character.
: xc@ ( addr -- xc ) xc@+ nip ;

\ Store a character, and step past it.
: xc!+ ( xc addr1 -- addr2 )
    over $80 u< if tuck c! 1+ exit then
    over $10FFFF u> -77 and throw
    over xc-size 2dup + >r dup >r
    1 swap 1- do over $3F and $80 or over i + c! swap 6 rshift swap -1 +loop
    swap $F00 r> rshift or swap c! r> ;

\ Store a character, and step past it, if the buffer has room for it.
: xc!+? ( xc addr1 u1 -- addr2 u2 flag )
    third xc-size 2dup u< if drop rot drop false else - -rot xc!+ swap true then ;

\ Append a character to data space.
: xc, ( xc -- ) here over xc-size allot xc!+ drop ;

\ Step past a character.
: xchar+ ( addr1 -- addr2 ) dup c@ (lead-size) + ;

\ Step back one character.
: xchar- ( addr1 -- addr2 ) 1- 3 0 do dup c@ (continues?) 0= ?leave 1- loop ;

\ A string without its first character.
: +x/string ( addr1 u1 -- addr2 u2 ) 2dup x-size /string ;

\ A string without its last character.
: x\string- ( addr u1 -- addr u2 ) begin dup while 1- 2dup + c@ (continues?) 0= until then ;

\ A string without an unfinished character at its end.
: -trailing-garbage ( addr u1 -- addr u2 )
    dup 0= ?exit 2dup x\string- 2dup + c@ dup $7F > over (lead-size) 1 = and >r
    (lead-size) over + fourth = r> 0= and if 2drop else 2nip then ;

\ Take the first character from a string.
: x@+/string ( addr1 u1 -- addr2 u2 xc ) over xc@ -rot +x/string rot ;

\ What stands for bytes that are not a character.
$FFFD constant invalid-char

\ Internal: whether a string starts with all the bytes of a character.
: (whole?) ( addr u -- flag )
    over c@ dup $80 < if drop 0<> nip exit then
    (lead-size) tuck u< over 1 = or if 2drop false exit then
    true -rot bounds 1+ do i c@ (continues?) and loop ;

\ Take the first character from a string; a byte that starts none gives INVALID-CHAR.
: xc@+? ( addr1 u1 -- addr2 u2 xc )
    dup 0= if invalid-char exit then  2dup (whole?) if x@+/string else 1 /string invalid-char then ;

\ The columns that a character takes on a terminal.
: xc-width ( xc -- n ) dup $A0 u< if drop 1 else (xc-width) then ;

\ The columns that a string takes on a terminal.
: x-width ( addr u -- n )
    0 -rot bounds begin 2dup u> while
        dup c@ $80 < if 1+ 1 else xc@+ xc-width then >r rot r> + -rot
    repeat 2drop ;

\ Internal: room for one character.
8 user-buffer: (xchar)

\ Internal: the bytes of a character.
: (xchar>string) ( xc -- addr u ) (xchar) tuck xc!+ over - ;

\ Print a character.
: xemit ( xc -- ) (xchar>string) type ;

\ Put a character before the pictured output.
: xhold ( xc -- ) (xchar>string) holds ;

\ Read one character of standard input.
: xkey ( -- xc ) key (lead) 0 ?do key (continue) loop ;
