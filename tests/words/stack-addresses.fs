\ Fetches and stores through the addresses of the data and float stacks, cold and hot.
: hot ( xt -- n ) 0 20000 0 do over execute + loop nip ;

\ These keep the address to themselves.
t{ :noname 1 2 3 sp@ cell+ 10 swap ! + + ; hot -> 280000 }t
t{ :noname 1 2 sp@ >r 1+ r@ @ + 5 r> cell+ ! + ; hot -> 220000 }t
t{ :noname 1e 2e fp@ >r 5e r> f! f+ f>s ; hot -> 120000 }t
t{ :noname 7 sp@ >r 8 9 r> sp! ; hot -> 140000 }t
t{ :noname !csp 1 drop ?csp 2 ; hot -> 40000 }t
t{ 9 :noname 1 sp0 @ 8 - +! 0 ; hot -> 20009 0 }t

\ These let it go.
variable noted
: mark ( -- ) sp@ noted ! ;
: poke ( x -- ) noted @ ! ;
: peek ( -- x ) noted @ @ ;
t{ :noname 1 2 mark 99 poke + ; hot -> 2000000 }t
t{ :noname 1 mark 5 + peek + ; hot -> 240000 }t
: count-up ( -- n ) 0 mark 20000 0 do 1+ peek 1+ poke loop ;
t{ count-up -> 40000 }t

: top ( -- addr ) sp@ ;
t{ :noname 1 2 top 7 swap ! + ; hot -> 160000 }t
t{ :noname 1 2 3 sp@ dup cell+ 2 cells move + + ; hot -> 160000 }t
t{ :noname 1 2 3 sp@ 2 cells erase + + ; hot -> 20000 }t
t{ :noname 'a' sp@ >r 1+ r> 1 s" b" compare nip 1+ ; hot -> 20000 }t
: double-float ( addr -- ) dup f@ 2e f* f! ;
t{ :noname 3e fp@ >r 1e f+ r> double-float f>s ; hot -> 160000 }t
