\ Whether a word can be found.
: defined ( "name" -- flag ) parse-name find-name 0<> ;

\ Whether a word can be found, even while compiling.
: [defined] ( "name" -- flag ) defined ; immediate

\ Whether a word cannot be found, even while compiling.
: [undefined] ( "name" -- flag ) defined 0= ; immediate

\ Unless the word can be found, skip to [ELSE] or [THEN].
: [ifdef] ( "name" -- ) defined postpone [if] ; immediate

\ If the word can be found, skip to [ELSE] or [THEN].
: [ifundef] ( "name" -- ) defined 0= postpone [if] ; immediate

\ The same as [THEN].
: [endif] ( -- ) ; immediate

\ Go back to [BEGIN].
: [again] ( -- ) false postpone [until] ; immediate

\ Go back to [BEGIN]; [WHILE] leaves to here.
: [repeat] ( -- ) postpone [again] ; immediate

\ Add one to the index, and go back to [DO] until it reaches the limit.
: [loop] ( -- ) 1 postpone [+loop] ; immediate

\ Start a loop over the source text whose index counts down from n to zero.
: [for] ( n -- ) 0 swap postpone [do] ; immediate

\ End a [FOR] loop.
: [next] ( -- ) -1 postpone [+loop] ; immediate

\ Internal: what [I] does while compiling.
: ([i]) ( -- ) int-[i] lit, ;

\ The index of the innermost [DO] loop; while compiling, it becomes a literal.
: [i] ( -- n ) int-[i] ; ' ([i]) set-compsem
