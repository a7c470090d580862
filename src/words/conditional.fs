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
