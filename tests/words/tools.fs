\ Programming tools, quotations, and the words of Facility and the operating system.

: prints? ( addr u xt -- flag ) >string-execute str= ;

t{ s" <4> 7 8 -1 255 " 2constant shown  7 8 -1 255 ' .s >string-execute shown str= -> 7 8 -1 255 true }t
variable cell-one  -3 cell-one !
t{ s" -3 " [: cell-one ? ;] prints? -> true }t
t{ [: s\" AB\n" dump ;] >string-execute ':' scan 12 min s" : 41 42 0A  " str= -> true }t
t{ 1 2 3 clearstack -> }t
t{ :noname 1 2 2 n>r 9 nr> ; execute -> 9 1 2 2 }t
t{ :noname ahead 1 then 2 ; execute -> 2 }t
: otherwise postpone ahead 1 cs-roll postpone then ; immediate
t{ :noname if 1 otherwise 2 then ; 0 swap execute -> 2 }t
: again-if 0 cs-pick postpone 0= postpone until ; immediate
t{ :noname 0 begin 1+ dup 3 < again-if [ cs-drop ] ; execute -> 3 }t
t{ ' code catch -> -21 }t

here  variable first-gone  : second-gone ;  forget first-gone
t{ [defined] second-gone [undefined] first-gone -> false true }t
aligned here - throw
t{ s" forget dup" ' evaluate catch nip nip -> -15 }t

\ Directives
t{ 0 [if] 1 0 [if] 2 [else] 3 [then] [else] 4 [endif] -> 4 }t
t{ [ifdef] dup 1 [else] 2 [then] [ifundef] dup 3 [then] -> 1 }t
t{ 3 0 [do] [i] [loop] 0 0 [?do] 2 0 [do] 9 [loop] [loop] -> 0 1 2 }t
t{ 0 4 [do] [i] -2 [+loop] 1 [for] [i] [next] -> 4 2 0 1 0 }t
t{ 0 [begin] dup 3 < [while]
     1+
   [repeat] [begin] 1- dup 0= [until] -> 0 }t
t{ :noname [ 3 1 ] [do] [i] [loop] ; execute -> 1 2 }t

\ Quotations and macros
: adds [: [: 1+ ;] execute 2* ;] ;
t{ 3 adds execute latest -> 8 ' adds }t
t{ 3 [: dup if dup 1- recurse + then ;] execute -> 6 }t
t{ s" : t [: ;" ' evaluate catch nip nip s" : t ;]" ' evaluate catch nip nip -> -22 -22 }t
: clamp ]] dup 9 > if
    drop 9 then [[ ; immediate
t{ :noname clamp [ 2 3 * ]l ; 12 swap execute -> 9 6 }t

\ Facility
t{ s\" \e[4;18H" [: hex #17 3 at-xy decimal ;] prints? -> true }t
t{ s\" \e[2J\e[1;1H" ' page prints? s\" \e[1A\e[2C" [: 2 -1 at-deltaxy ;] prints? -> true true }t
t{ form -> 24 80 }t
t{ utime 20 ms utime 2swap d- 20000. d>= -> true }t
t{ time&date 2024 > swap 1 13 within 2swap 1 32 within swap 24 u< 2rot 60 u< swap 61 u< -> true true true true true true }t
t{ cputime d+ d0> -> true }t

\ The operating system
t{ argc @ next-arg 1 arg 0 arg nip 0> -> 1 0 0 0 0 true }t
t{ s" PATHFORTH_UNSET" getenv s" PATH" getenv nip 0> -> 0 0 true }t
t{ s" exit 3" system $? -> 768 }t
t{ s" echo hi" sh-get s\" hi\n" str= -> true }t
t{ -1 0 0 0 0 0 3 syscall -> -9 }t

t{ :noname true abort" boom" ; catch abort-string @ count "boom" str= -> -2 true }t
t{ -10 error$ "division by zero" str=  "out of cheese" exception error$ "out of cheese" str= -> true true }t
