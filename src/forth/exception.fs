\ Run xt, and give 0, or the code that it threw with the stack at its earlier depth.
: catch ( i*x xt -- j*x 0 | i*x n )
    (unless-thrown) (handler) (link) execute (handler) (unlink) 0 exit then ;

\ Unless n is zero, go back to the innermost CATCH with it.
: throw ( n -- ) dup if (throw) then drop ;

\ Say that the last error is dealt with, so the next is new.
: nothrow ( -- ) (forget-caught) drop ;

\ Throw -1.
: abort ( -- ) -1 (throw) ;

\ A new THROW code, which is reported with this message.
: exception ( addr u -- n )
    save-mem -2048 (messages) $@len 4 rshift - -rot 16 (messages) $+!len 2! ;

\ Start a region whose exceptions go, with their code, to its IFERROR, RESTORE or ENDTRY-IFERROR.
: try ( C: -- orig ) ( R: -- frame )
    \ After a THROW the frame is made again, and the code takes the place of FALSE.
    ]] false begin (unless-thrown) (handler) (link) ahead [[ swap ]] then [[ swap ]] again then
    ?dup-0=-if [[ ; immediate

\ End the region that TRY started.
: endtry ( R: frame -- )
    postpone (handler) postpone (unlink) ; immediate

\ Start the part, up to THEN, that runs only after an exception. It is still within the region.
: iferror ( C: orig1 -- orig2 ) postpone else ; immediate

\ Start the part that runs with or without an exception. It is still within the region.
: restore ( C: orig -- ) postpone then ; immediate

\ End the region, and start the part, up to THEN, that runs only after an exception.
: endtry-iferror ( C: orig1 -- orig2 ) ( R: frame -- ) postpone endtry postpone else postpone endtry ; immediate

\ The variable that holds the highest level of assertions that are compiled; 1 at first.
variable assert-level

\ Internal: skip an assertion whose level is too high.
: (assert) ( n "text" -- ) assert-level @ > if postpone ( then ;

\ Start a check that is always compiled.
: assert0( ( "text" -- ) 0 (assert) ; immediate

\ Start a check that is compiled if ASSERT-LEVEL is at least 1.
: assert1( ( "text" -- ) 1 (assert) ; immediate

\ Start a check that is compiled if ASSERT-LEVEL is at least 2.
: assert2( ( "text" -- ) 2 (assert) ; immediate

\ Start a check that is compiled if ASSERT-LEVEL is at least 3.
: assert3( ( "text" -- ) 3 (assert) ; immediate

\ Start a check that is compiled if ASSERT-LEVEL is at least 1.
: assert( ( "text" -- ) 1 (assert) ; immediate

\ Internal: throw unless an assertion holds.
: (holds) ( flag -- ) 0= abort" an assertion failed" ;

\ End a check, which throws -2 if the flag is zero.
: ) ( flag -- ) postpone (holds) ; immediate
