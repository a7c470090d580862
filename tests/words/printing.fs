\ What the words for floats and doubles print.
: prints ( i*x addr u xt -- flag )
    -rot 2>r >string-execute 2dup 2r> str= dup 0= if third third type then nip swap free throw ;

t{ 1e 3e f/ "0.333333333333333 " ' f. prints -> true }t
t{ -1e20 "-100000000000000000000. " ' f. prints -> true }t
t{ 1.5e-10 "0.00000000015 " ' f. prints -0e "-0. " ' f. prints -> true true }t
t{ inf "infinity " ' f. prints nan "NaN " ' fs. prints -> true true }t
t{ 0.1e ".1e" ' e. prints 1e30 "1e30" ' e. prints -1500e "-1500e" ' e. prints -> true true true }t
t{ 1e 2.5e "<2> 1e 2.5e " ' f.s prints fclearstack -> true }t
t{ 2.345e 7 2 1 "   2.35" ' f.rdp prints -> true }t
4 set-precision
t{ 9999.6e "1.000E4 " ' fs. prints 0.012344e "12.34E-3 " ' fe. prints -> true true }t

t{ -1. "-1 " ' d. prints -1. "340282366920938463463374607431768211455 " ' ud. prints -> true true }t
t{ -12. 5 "  -12" ' d.r prints 12. 1 "12" ' ud.r prints -> true true }t
t{ 255 "$FF " ' hex. prints 255 5 "  $FF" ' hex.r prints -> true true }t
t{ hex #255 "255 " ' dec. prints #255 4 " 255" ' dec.r prints base @ decimal -> true true 16 }t
t{ "a\tb" " \t " ' typewhite prints 2 "00" ' zeros prints "100" -zeros nip -> true true 1 }t
t{ $20AC "€" ' xemit prints -> true }t
