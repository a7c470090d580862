\ Gforth's closures.
: adder ( n -- xt ) [n:d + ;] ;
t{ 1 adder 2 adder 10 swap execute swap execute -> 13 }t
t{ : pair [d:d ;] ; 1 2 pair execute -> 1 2 }t
t{ : scaled [f:h f* ;] ; 2e scaled 3e dup execute free-closure f>s -> 6 }t
t{ : mixed [{: a f: b d: c :}d c b f>s a ;] ; 1 2e 3 4 mixed execute -> 3 4 2 1 }t
t{ 5 [n:d 1+ ;] execute -> 6 }t

\ Each run starts with the captured value.
t{ : counter [{: n :}h 1 +to n n ;] ; 5 counter dup execute over execute rot free-closure -> 6 6 }t
t{ : chosen [{: n :}xt n ;] ; : room here swap allot ; here 7 ' room chosen execute swap @ -> 7 7 }t

\ Closures on the locals stack stay apart in a recursion.
: chain ( xt n -- sum ) dup 0= if swap execute exit then tuck [{: xt n :}l xt execute n + ;] swap 1- recurse ;
t{ ' noop 4 chain -> 10 }t

\ A closure whose block is used again takes no new word.
: freed ( n -- xt n ) [n:h ;] dup execute over free-closure ;
t{ 1 freed 2 freed rot 2swap = -> 2 1 true }t
: once ( n -- xt n ) [n:h1 ;] dup execute ;
t{ 1 once 2 once rot 2swap = -> 2 1 true }t

: fresh ( n -- n ) [n:l ;] execute ;
t{ marker undo 1 fresh undo : other 99 ; : another 98 ; 2 fresh -> 1 2 }t
t{ s" : wrong [{: a :} ;] ;" ' evaluate catch nip nip -> -22 }t
t{ : adders 3 0 do i [n:h + ;] loop ; adders 10 swap execute swap execute swap execute -> 13 }t

\ A closure that an error left open does not make one of a later quotation with its number.
marker start-over
t{ s" : broken [n:h frobnicate ;] ;" ' evaluate catch nip nip -> -13 }t
start-over marker start-over
: plain [: 7 ;] ;
t{ plain execute -> 7 }t
