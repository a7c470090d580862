\ The translation of what is not recognized.
0 constant translate-none ( -- translation )

\ Recognize nothing.
: rec-none ( addr u -- translation ) 2drop translate-none ;

\ The same as REC-FORTH.
: forth-recognize ( addr u -- translation ) rec-forth ;

\ Throw -13 unless something was recognized.
: ?rec-found ( translation -- translation ) dup 0= -13 and throw ;

\ Define a translation token by what interpreting, compiling and postponing do with the items beneath it.
: translate: ( xt1 xt2 xt3 "name" -- ) create rot , swap , , ;

\ Define a recognizer that tries others, xt1 first. Its body is a stack of them.
: rec-sequence: ( xtu ... xt1 u "name" -- ) create here 0 , ['] (rec-sequence) set-does> set-stack ;

\ The recognizers of a sequence, or of the one that a deferred word runs; xt1 is tried first.
: get-recs ( xt -- xtu ... xt1 u ) (sequence) get-stack ;

\ Replace the recognizers of a sequence, or of the one that a deferred word runs.
: set-recs ( xtu ... xt1 u xt -- ) (sequence) set-stack ;

\ Internal: print the recognizers of a sequence, and those within them down to a depth.
: (.recs) ( stack depth -- )
    >r get-stack r> swap 0 ?do
        swap dup >does-code ['] (rec-wordlist) = if dup .voc else dup id. then
        dup ['] rec-name = if ." ( " get-order 0 ?do .voc loop ." ) " then
        (sequence?) over 0> and ?dup if ." ( " over 1- recurse ." ) " then
    loop drop ;

\ Print the recognizers of the text interpreter, in the order in which they are tried.
: recs ( -- ) action-of rec-forth dup (sequence?) ?dup if nip 16 (.recs) else id. then ;

\ Internal: the cell at an address, as a flag.
: (flag@) ( addr -- flag ) @ 0<> ;
