\ Words that use the return stack, among optimised callers.

\ These stay within their own cells, so a hot loop may come to execute them at any time.
: guarded ( -- n ) try 1 throw iferror drop 5 then endtry ;
: released ( -- n ) try 2 throw endtry-iferror 3 + then ;
: put-aside ( -- n ) 2 3 2 n>r nr> drop + ;
: at-last ( addr u -- n ) {: name length :}
    0 10000 0 do i 9999 = if name length else s" false" then find-name name>interpret execute + loop ;
t{ s" guarded" at-last -> 5 }t
t{ s" released" at-last -> 5 }t
t{ s" put-aside" at-last -> 5 }t

\ This reads its caller's cell through RP@.
: callers-top ( -- x ) rp@ cell+ @ ;
: sum-indices ( -- n ) 0 10000 0 do callers-top + loop ;
t{ sum-indices -> 49995000 }t

\ A DOES> part leaves its child's caller, whether the child is compiled or executed.
: escape create , does> {: body :} body @ r> drop ;
2 escape two-and-out
defer way-out  ' two-and-out is way-out
: compiled ( -- 2 ) two-and-out 7 ;
: executed ( -- 2 ) way-out 7 ;
: sum-both ( -- n ) 0 5000 0 do compiled + executed + loop ;
t{ sum-both -> 20000 }t

\ These reach callers at any distance.
: hot ( xt -- n ) 0 20000 0 do over execute + loop nip ;
: exits ( n -- ) begin dup while rdrop 1- repeat drop ;
: inner ( -- 1 ) 1 2 exits 7 + ;   : middle ( -- 1 ) inner 100 + ;   : outer ( -- n ) middle 1000 + ;
: sum-outer ( -- n ) 0 20000 0 do outer + loop ;
t{ sum-outer -> 20020000 }t

: far-index ( -- n ) 5 >r rp@ 4 cells + @ r> + ;   : one-between far-index 1+ ;   : two-between one-between 1+ ;
: sum-far ( -- n ) 0 20000 0 do two-between + loop ;
t{ sum-far -> 200130000 }t

: skip-round ( -- ) 1 rp@ 2 cells + +! ;   : skipping skip-round ;
: count-rounds ( -- n ) 0 40000 0 do 1+ skipping loop ;
t{ count-rounds -> 20000 }t

variable noted
: note-frame ( -- ) rp@ cell+ noted ! ;
: noted-top ( -- x ) noted @ @ ;
: sum-noted ( -- n ) 0 20000 0 do note-frame noted-top + loop ;
t{ sum-noted -> 199990000 }t

: bail-out ( -- ) noted @ rp! ;   : deep ( -- ) bail-out 1 throw ;   : deeper deep 2 throw ;
: landing ( -- 3 ) rp@ noted ! 3 deeper 4 + ;
: sum-landings ( -- n ) 0 20000 0 do landing + loop ;
t{ sum-landings -> 60000 }t

: f>rs ( F: r -- ) r> rp@ 8 - rp! rp@ f! >r ;   : frs> ( F: -- r ) r> rp@ f@ rp@ 8 + rp! >r ;
: sum-parked ( -- n ) 0 20000 0 do i s>f f>rs 1+ frs> f>s + loop ;
t{ sum-parked -> 200010000 }t

: callers-local ( -- x ) lp@ @ ;
: with-local {: x :} callers-local ;
: sum-locals ( -- n ) 0 20000 0 do i with-local + loop ;
t{ sum-locals -> 199990000 }t

\ An executed primitive works on the return stack of the word that executes it.
defer push-it  ' >r is push-it
t{ :noname 3 push-it 4 push-it 2r> - ; hot -> -20000 }t
t{ :noname 1 ['] exit execute 1+ ; hot -> 20000 }t
t{ :noname 0 4 0 do ['] i execute + loop ; hot -> 120000 }t
t{ 5 >r 6 ' >r execute r@ r> ' r> execute -> 6 6 5 }t
