\ Skip the rest of the line, which names the interpreter of a script.
: #! ( "text" -- ) postpone \ ; immediate

\ Drop the next argument.
: shift-args ( -- ) next-arg 2drop ;

\ Run the rest of the line as a shell command.
: sh ( "command" -- ) #lf parse system ;

\ Run a shell command, and give its output, which lies on the heap.
: sh-get ( addr1 u1 -- addr2 u2 ) r/o open-pipe throw dup slurp-fid rot close-pipe throw drop ;
