\ Locals: each way to declare them, their types, and where they are visible.
t{ : order {: a b -- b a :} b a ; 1 2 order -> 2 1 }t
t{ : braces { a b } a b - ; 5 3 braces -> 2 }t
t{ : bars locals| a b | a b ; 1 2 bars -> 2 1 }t
t{ : local parse-name (local) ; immediate : own local a local b [ 0 0 (local) ] a b ; 1 2 own -> 2 1 }t
t{ : blank {: a | b d: c f: d :} a b c d f0= ; 7 blank -> 7 0 0 0 true }t
t{ : types { f: x d: y c: z w: v } v z y x f>s ; 4e 1 2 $1FF 9 types -> 9 $FF 1 2 4 }t
t{ : lines { a \ not b
      c ( nor d ) } a c ; 1 2 lines -> 1 2 }t
t{ : any-name { i dup } dup i ; 1 2 any-name -> 2 1 }t

t{ : changes { a d: b f: c } 1 to a 2 +to a 3 +>a 1. +to b 2e ->c 1e +to c a b c f>s ; 0 -1 0 0e changes -> 6 0 1 3 }t
t{ : actions { xt: run } run ['] 1- is run run action-of run ; 5 ' 2* actions -> 9 ' 1- }t
t{ : places { w^ a f^ b d^ c c^ d } 1 a +! a @ b f@ f>s c 2@ d c@ ; 1 2e 3 4 5 places -> 2 2 3 4 5 }t
t{ : buffer {: a room[ 3 cells ] b :} room[ 24 -1 fill a b room[ 2 th @ ; 1 2 buffer -> 1 2 -1 }t
t{ : address { a } 5 addr a ! a ; 1 address -> 5 }t

t{ : groups { a } a 1+ { b } 3 0 do i b + { c } c loop a ; 1 groups -> 2 3 4 1 }t
t{ : factorial { n } n 0= if 1 exit then n 1- recurse n * ; 5 factorial -> 120 }t
t{ : under-pushes { a } 9 >r a r> ; 1 under-pushes -> 1 9 }t
t{ : thrower { a } a throw ; : catcher { b } 3 ['] thrower catch nip b ; 8 catcher -> 3 8 }t
t{ : maker { a } create a , does> { body } body @ ; 6 maker made made -> 6 }t

42 constant hidden
t{ : branch if 1 { hidden } hidden then hidden ; true branch -> 1 42 }t
t{ : scoped scope 1 { hidden } hidden endscope hidden ; scoped -> 1 42 }t

: refused ( addr u -- n ) ['] evaluate catch nip nip ;
t{ s" : open { a b" refused -> -39 }t
t{ s" : huge { room[ -1 ] } ;" refused -> -11 }t
t{ s" : fixed { w^ a } 1 to a ;" refused -> -32 }t
t{ s" : misplaced {: a :}d ;" refused -> -22 }t

\ Gforth's short forms.
0 value counter  defer action
t{ 3 ->counter 2 +>counter counter '>counter @ -> 5 5 }t
t{ `negate =>action 1 action @>action -> -1 ' negate }t
t{ : forms `dup "a \"b\"" ; forms s\" a \"b\"" str= -> ' dup true }t
t{ "" nip " x" nip -> 0 2 }t
t{ s" ->missing" refused s" `missing" refused -> -13 -13 }t

t{ : promised if 1 { a } else abort unreachable then a ; true promised -> 1 }t

\ POSTPONE of a local compiles its value.
: postponing {: n d: wide f: real xt: action :} ]] n wide real f>s action [[ ;
: postponed [ 1 2. 3e ' negate postponing ] ;
t{ postponed -> 1 2. -3 }t

\ FIND and its kin see a local before a word of the same name.
: shadowed 100 ;
: by-find ( "name" -- ) bl word find 0> if execute else compile, then ; immediate
: by-name ( "name" -- ) parse-name find-name name>compile execute ; immediate
: by-tick ( "name" -- ) ' compile, ; immediate
: by-recognizer ( "name" -- ) parse-name rec-local compiling ; immediate
t{ : seen {: shadowed :} by-find shadowed by-name SHADOWED by-tick shadowed by-recognizer shadowed ; 7 seen -> 7 7 7 7 }t
t{ : tested {: unique :} [defined] unique literal [undefined] unique literal ; 0 tested [defined] unique -> true false false }t
t{ : token {: f: Ratio :} [ s" ratio" find-name dup s" ratio" find-name = ] 2literal ; 0e token nip -> true }t
t{ 0e token drop name>string s" Ratio" str=  0e token drop catch -> true -14 }t
t{ 0e token drop >body @  marker peeked ' peeked >body @ -> 0 0 }t
t{ : listed {: shadowed :} [ s" shadowed" forth-wordlist search-wordlist drop compile, ] ; 7 listed -> 100 }t
t{ s" : early {: shadowed :} [ shadowed ] ;" ' evaluate catch nip nip -> -14 }t
t{ s" : late {: a :} ]] ->a [[ ;" ' evaluate catch nip nip -> -14 }t

\ A local that one branch hides is there again in the other, and after both.
t{ : branches {: a :} a if 1 {: a :} 2 {: a :} a else a then a ; 5 branches 0 branches -> 2 5 0 0 }t
t{ : resumed 1 {: a :} if 2 {: a :} ahead [ swap ] then a exit then a ; true resumed false resumed -> 2 1 }t

\ Locals with addresses, in words that grow hot.
: bump ( addr -- ) 1 swap +! ;
: by-address {: a w^ b c f^ d | buffer[ 16 ] :} b bump a buffer[ ! c buffer[ cell+ ! buffer[ 2@ + b @ + d f@ f>s + ;
: sum-by-address ( -- n ) 0 20000 0 do 1 i 2 3e by-address + loop ;
t{ sum-by-address -> 200130000 }t
: counted-in-place ( -- n ) 0 0 {: total other :} 20000 0 do addr total bump total +to other loop other ;
t{ counted-in-place -> 200010000 }t

\ Locals of two floats.
t{ : moved {: z: point z^ other | z: zero :} 10e+20ei +to point  point f>s f>s other float+ f@ f>s zero f+ f>s ;
   1e+2ei 3e+4ei moved -> 22 11 4 0 }t
t{ : fixed {: z: point :} postpone point ;  :noname [ 5e+6ei fixed ] ; execute f>s f>s -> 6 5 }t
t{ : kept [{: z: point :}d point ;] ;  7e+8ei kept execute f>s f>s -> 8 7 }t
