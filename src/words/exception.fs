\ Run xt, and give 0, or the code that it threw with the stack at its earlier depth.
: catch ( i*x xt -- j*x 0 | i*x n )
    sp@ >r fp@ >r lp@ >r (handler) @ >r rp@ (handler) !
    execute
    r> (handler) ! rdrop 2rdrop 0 ;

\ Unless n is zero, go back to the innermost CATCH with it.
: throw ( n -- ) dup if (throw) then drop ;

\ Throw -1.
: abort ( -- ) -1 (throw) ;
