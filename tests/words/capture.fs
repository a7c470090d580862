\ Gforth's closures.
: adder ( n -- xt ) [n:d + ;] ;
t{ 1 adder 2 adder 10 swap execute swap execute -> 13 }t
t{ : pair [d:d ;] ; 1 2 pair execute -> 1 2 }t
t{ : scaled [f:h f* ;] ; 2e scaled 3e dup execute free-closure f>s -> 6 }t
t{ : mixed [{: a f: b d: c :}d c b f>s a ;] ; 1 2e 3 4 mixed execute -> 3 4 2 1 }t
t{ 5 [n:d 1+ ;] execute -> 6 }t

\ Each run starts with the captured value.
t{ : counter [{: n :}h 1 +to n n ;] ; 5 counter dup execute over execute rot free-closure -> 6 6 }t
t{ : chosen [{: n :}xt n ;] ; : room here swap allot ; here 7 ' room chosen tuck = swap execute -> true 7 }t

\ Closures on the locals stack stay apart in a recursion.
: chain ( xt n -- sum ) dup 0= if swap execute exit then tuck [{: xt n :}l xt execute n + ;] swap 1- recurse ;
t{ ' noop 4 chain -> 10 }t

\ A closure that is freed gives its block back.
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

\ Closures are data: making and running them adds no word, and each keeps its own items.
: next-xt ( -- xt ) :noname postpone ; ;
: held ( n -- xt ) [n:h + ;] ;
create many 3000 cells allot
: make-many 3000 0 do i held many i th ! loop ;
: run-many 0 3000 0 do many i th @ dup >r execute r> free-closure loop ;
t{ next-xt next-xt swap -  next-xt make-many run-many 1 adder drop next-xt rot - rot = -> 4498500 true }t

\ A closure on the heap outlives a marker, unless that removes its code.
t{ marker back 5 held back : reuse 1 ; : reuse 2 ; 1 swap execute -> 6 }t
t{ marker back : gone [n:h ;] ; 5 gone back catch -> -9 }t

\ Whatever takes an xt takes a closure.
5 held constant add5
defer later
t{ : inlined [ add5 compile, ] ; 1 inlined -> 6 }t
t{ 1 add5 catch -> 6 0 }t
t{ : thrower [n:d throw ;] ; 7 thrower catch -> 7 }t
t{ add5 is later 1 later  add5 ' later defer! 2 later  ' later defer@ -> 6 7 add5 }t
t{ : direct defers later ; 1 direct -> 6 }t
t{ add5 alias plus5  1 plus5 -> 6 }t
t{ create base5 add5 set-does>  base5 ' base5 >body - -> 5 }t
t{ 1 s" " add5 execute-parsing -> 6 }t
t{ 1 add5 name>compile drop execute  add5 name>interpret -> 6 add5 }t
t{ add5 xt?  add5 >name  add5 name>string nip  add5 immediate?  add5 name>link  add5 >body @ -> true 0 0 false 0 5 }t
t{ : printer [n:d . ;] ; 4 printer >string-execute s" 4 " str= -> true }t
t{ : tally [n:d nip + true ;] ; 0 2 tally ' root >wordlist traverse-wordlist 0> -> true }t

\ Hot code that has taken in a closure still runs whatever it is given later.
: scaled-by ( n -- xt ) [n:h * ;] ;
defer step
: steps ( n -- n2 ) 1 swap 0 do step $FFFF and loop ;
t{ 1 held is step 20000 steps  2 held is step 20000 steps -> 20001 40001 }t
t{ 3 scaled-by is step 4 steps  ' 1+ is step 4 steps  0 is step 4 ' steps catch nip -> 81 5 -9 }t
t{ marker back : gone [n:h + ;] ; 1 gone is step 20000 steps back  4 ' steps catch nip -> 20001 -9 }t
