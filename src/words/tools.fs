\ Print the cell at an address.
: ? ( addr -- ) @ . ;

\ The variable that limits how many items .S shows; zero shows them all.
variable maxdepth-.s

\ Show the depth of the data stack and its items, top last.
: .s ( -- )
    '<' emit depth 0 .r ." > "
    depth 0 max maxdepth-.s @ if maxdepth-.s @ umin then
    begin dup 0> while dup pick . 1- repeat drop ;

\ Empty the data stack.
: clearstack ( i*x -- ) sp0 @ sp! ;

\ Empty the data and float stacks.
: clearstacks ( i*x -- ) clearstack fp0 @ fp! ;

\ Move n items and n to the return stack.
: n>r ( i*x n -- ) ( R: -- i*x n )
    ]] dup begin dup while rot >r 1- repeat drop >r [[ ; immediate compile-only

\ Move back what N>R put on the return stack.
: nr> ( -- i*x n ) ( R: i*x n -- )
    ]] r> dup begin dup while r> -rot 1- repeat drop [[ ; immediate compile-only

\ Internal: show a place in the source and the stack.
: (~~) ( addr u -- ) cr type ':' emit .s cr ;

\ Internal: send a trace to standard error.
: (trace) ( addr u -- ) ['] (~~) stderr outfile-execute ;

\ Show the place in the source and the stack on standard error whenever this is reached.
: ~~ ( -- ) (place) state @ if swap lit, lit, postpone (trace) else (trace) then ; immediate

\ Show the data stack, and the float stack unless it is empty.
: ... ( -- ) .s fdepth if ." F:" f.s then ;
