\ Skip the rest of the line, which names the interpreter of a script.
: #! ( "text" -- ) postpone \ ; immediate

\ Measure a zero-terminated string.
: cstring>sstring ( addr -- addr u ) dup if dup -1 0 (index-of) else 0 then ;

\ Argument n; 0 0 if there is none.
: arg ( n -- addr u ) dup argc @ 0 max u< if argv @ swap th @ cstring>sstring else drop 0 0 then ;

\ Drop the next argument.
: shift-args ( -- ) argc @ 1 > if argv @ dup @ over cell+ ! cell+ argv !  -1 argc +! then ;

\ Take the next argument; 0 0 if there is none.
: next-arg ( -- addr u ) 1 arg shift-args ;

\ Run the rest of the line as a shell command.
: sh ( "command" -- ) #lf parse system ;

\ Run a shell command, and give its output, which lies on the heap.
: sh-get ( addr1 u1 -- addr2 u2 ) r/o open-pipe throw dup slurp-fid rot close-pipe throw drop ;
