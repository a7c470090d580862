\ The quick ways through short strings and blocks agree with plain loops, at every length and beside unmapped pages.
4096 constant /page
\ One page, between two that fault.
0 3 /page * 0 $22 -1 0 9 syscall /page + constant page
page /page 3 0 0 0 10 syscall throw
create model 400 allot  create other 400 allot
1 seed!

: letters ( addr u -- ) bounds ?do 3 random 'a' + i c! loop ;
: at-end ( u -- addr u ) page /page + over - swap ;
: plain-scan ( addr u c -- addr u ) >r begin dup while over c@ r@ <> while 1 /string repeat then rdrop ;
: plain-compare { a1 u1 a2 u2 -- n }
    u1 u2 min 0 ?do a1 i + c@ a2 i + c@ - ?dup if 0< 1 or unloop exit then loop  u1 u2 - dup if 0< 1 or then ;
: plain-search { a1 u1 a2 u2 -- addr u flag }
    u1 u2 - 1+ 0 +do a1 i + u2 a2 u2 plain-compare 0= if a1 u1 i /string true unloop exit then loop a1 u1 false ;
: plain-move { src dest u } u 0 ?do src i + c@ other i + c! loop  u 0 ?do other i + c@ dest i + c! loop ;

: scans? { addr u -- flag }
    addr u 'x' fill  u if 'a' addr u random + c! then
    addr u 'a' scan addr u 'a' plain-scan d=  addr u 'b' scan addr u + 0 d= and ;
: compares? { addr u -- flag }
    addr u letters  addr model u plain-move  u if 2 random if 256 random model u random + c! then then
    model u 2 random - 0 max { a2 u2 }
    addr u a2 u2 compare addr u a2 u2 plain-compare =  a2 u2 addr u compare a2 u2 addr u plain-compare = and
    addr u a2 u2 str= addr u a2 u2 plain-compare 0= = and ;
: searches? { addr u -- flag }
    addr u letters  model 7 random 2dup letters { a2 u2 }
    addr u a2 u2 search addr u a2 u2 plain-search { a3 u3 f3 a4 u4 f4 } a3 u3 a4 u4 d= f3 f4 = and ;
: moves? { u -- flag }
    page 400 bounds do 256 random i c! loop  page model 400 plain-move  100 random 100 random { src dest }
    page src + page dest + u move  model src + model dest + u plain-move  page 400 model 400 plain-compare 0= ;
: fills? { u -- flag }
    page 400 letters  page model 400 plain-move  100 random { start }
    page start + u $1FE fill  model start + u bounds ?do $FE i c! loop  page 400 model 400 plain-compare 0= ;
: types? { addr u -- flag } addr u letters  addr u ['] type >string-execute 2dup addr u str= nip swap free throw ;

: everywhere? { xt -- flag } true 200 0 do 3 0 do j at-end xt execute and  page j xt execute and loop loop ;
: every-length? { xt -- flag } true 200 0 do i xt execute and loop ;
t{ ' scans? everywhere? ' compares? everywhere? ' searches? everywhere? ' types? everywhere? -> true true true true }t
t{ ' moves? every-length? ' fills? every-length? -> true true }t

\ A search reads no further than it must, and a bad address throws.
page /page 'x' fill  0 page /page + 1- c!
t{ page -1 0 scan drop page - -> 4095 }t
t{ page 5000 'y' ' scan catch nip nip nip -> -9 }t
t{ page 5000 2dup ' compare catch nip nip nip nip -> -9 }t
t{ 0 0 'x' scan 0 0 0 0 compare 0 0 0 move 0 0 0 fill 0 0 type -> 0 0 0 }t
t{ s" abc" 256 'a' + scan nip -> 0 }t

\ What is sought may lie across the pieces in which a long text is searched.
200000 constant /long  /long allocate throw constant long
: found-at? { place -- flag }
    long /long 'a' fill  s" abcde" long place + swap move  long /long s" abcde" search nip swap long - place = and ;
: found-anywhere? ( -- flag ) true 65610 65525 do i found-at? and loop  /long 5 - found-at? and ;
t{ found-anywhere? -> true }t

t{ s" aBc" s" AbD" capscompare s" aBc" s" AbC" capscompare s" b" s" A" capscompare s" a" s" AB" capscompare -> -1 0 1 -1 }t
t{ s" xxAbc" s" aB" capssearch rot drop s" xx" s" xxx" capssearch rot drop -> 3 true 2 false }t

\ A comparison whose sign does not matter gives the same answers, however it is asked.
: asked { d: one d: other -- n1 n2 n3 n4 }
    one other compare 0=  one other compare 0<> 0=  one other compare 0 =  one other compare if false else true then ;
: agrees? { d: one d: other -- flag }
    one other compare dup * 1- { same } one other asked same = swap same = and swap same = and swap same = and ;
: letters ( -- addr u ) s" abababababababababababababac" 8 random /string 20 random min ;
: all-agree? ( -- flag ) true 5000 0 do letters letters agrees? and loop ;
t{ all-agree? -> true }t
