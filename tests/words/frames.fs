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
