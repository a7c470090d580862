\ Doubles, and reading and printing integers.
: text ( d -- addr u ) tuck dabs <# #s rot sign #> ;
-1 -1 1 rshift 2constant largest

t{ 1. -> 1 0 }t
t{ -1 0 1 m+ -> 0 1 }t
t{ 0 1 -1 m+ -> -1 0 }t
t{ -1 0 d2* -> -2 1 }t
t{ 1 -1 d2/ -> 1 63 lshift -1 }t
t{ 1. 1. d= 1. 1 1 d= 1. 2. d<> -> true false true }t
t{ -1. 1. d> -1. 1. du> 1. 1. d<= 1. 1. du>= 2. 1. du<= -1. 0. d>= -> false true true true false false }t
t{ 0 1 d0> 0. d0> -1. d0<= 0. d0>= 0 1 d0<> 0 1 d0= -1. d0< -> true false true true true false true }t
t{ -1. 0 1 dmin -1. 0 1 dmax -> -1. 0 1 }t

t{ 5. 7 11 m*/ -> 3. }t
t{ -5. 7 11 m*/ -> -4. }t
t{ 5. -7 7 m*/ -> -5. }t
t{ -5. -7 11 m*/ -> 3. }t
t{ largest -1 1 rshift dup m*/ -> largest }t
t{ 1. 1 0 ' m*/ catch nip nip nip nip -> -10 }t
t{ 7 1 2 ud/mod -> 1 1 63 lshift 3 + 0 }t
t{ -7. 2 du/mod -> 1 -4 }t

t{ 3. 0 dlshift 3. 63 dlshift 3. 64 dlshift 3. 127 dlshift -> 3. 1 63 lshift 1 0 3 0 1 63 lshift }t
t{ 0 3 0 drshift 0 3 1 drshift 0 3 65 drshift -> 0 3 1 63 lshift 1 1. }t
t{ 0 -4 1 darshift 0 -4 65 darshift -> 0 -2 -2. }t
t{ 1 2 64 drol 1 2 0 drol 1 2 1 dror -> 2 1 1 2 0 1 63 lshift 1+ }t

2variable pair
t{ pair 2@ 1 2 pair 2! pair 2@ -> 0 0 1 2 }t
t{ here 1 2 2, 2@ -> 1 2 }t
t{ : literals [ 1 2 ] 2literal ; literals -> 1 2 }t
t{ 1 2 2value both both -> 1 2 }t
t{ : change to both -1 0 +to both ; 3 4 change both -> 2 5 }t
t{ ' largest >body 2@ -> largest }t

t{ largest text s" 170141183460469231731687303715884105727" str= -> true }t
t{ <# 1. #s <<# 23. #s #> s" 23" str= -rot #>> 0 0 2nip '-' hold #> s" -1" str= -> true true }t
t{ <# ' #>> catch -> -17 }t

t{ 12.34 dpl @ -> 1234. 2 }t
t{ 12 dpl @ -> 12 -1 }t
t{ .5 1_000 -> 5. 1000 }t
t{ s" -12" s>number? s" $1.0" s>number? dpl @ -> -12. true 16. true 1 }t
t{ s" 18446744073709551616" s>number? -> 0 1 true }t
t{ s" 1x" s>number? s" " s>number? -> 1. false 0. false }t
t{ s" 7" snumber? s" 7." snumber? s" x" snumber? -> 7 -1 7. 1 0 }t
t{ '9' digit? 'a' digit? ':' digit? '/' digit? -> 9 true false false false }t
t{ 'f' ' digit? 16 base-execute '@' ' digit? 16 base-execute base @ -> 15 true false 10 }t
t{ 1 ' throw 16 ' base-execute catch nip nip nip base @ -> 1 10 }t
