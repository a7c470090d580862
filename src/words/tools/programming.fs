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
: clearstacks ( i*x -- ) clearstack fclearstack ;

\ Move n items and n to the return stack.
: n>r ( i*x n -- ) ( R: -- i*x n )
    ]] (pack) dup begin ?dup while rot >r 1- repeat >r (pack) [[ ; immediate compile-only

\ Move back what N>R put on the return stack.
: nr> ( -- i*x n ) ( R: i*x n -- )
    ]] (unpack) r> dup begin ?dup while r> -rot 1- repeat (unpack) [[ ; immediate compile-only

\ Internal: show a place in the source and the stack.
: (~~) ( addr u -- ) cr type ':' emit .s cr ;

\ Internal: send a trace to standard error.
: (trace) ( addr u -- ) ['] (~~) stderr outfile-execute ;

\ Internal: what ~~ does while compiling.
: (trace,) ( -- ) (place) slit, postpone (trace) ;

\ Show the place in the source and the stack on standard error whenever this is reached.
: ~~ ( -- ) (place) (trace) ; ' (trace,) set-compsem

\ Show the data stack, and the float stack unless it is empty.
: ... ( -- ) .s fdepth if ." F:" f.s then ;

\ The variable in which !CSP notes the stack pointer.
variable csp

\ Note the depth of the data stack.
: !csp ( -- ) sp@ csp ! ;

\ Throw -22 unless the data stack is as deep as at !CSP.
: ?csp ( -- ) sp@ csp @ <> -22 and throw ;

\ The line being interpreted, the part of it not yet parsed, its number and its file's name.
: input-error-data ( -- addr1 u1 addr2 u2 line addr3 u3 )
    source 2dup >in @ safe/string sourceline# sourcefilename ;

\ Print a line with `>>>` and `<<<` around a part of it.
: .error-line ( addr1 u1 addr2 u2 -- )
    { line length part size } line part line - type ." >>>" part size type ." <<<"
    line length part size + line - /string type ;

\ Internal: a cell, and the counted string that it points to.
264 buffer: (abort-string)

\ The address of a cell that points to the text of the last ABORT", as a counted string.
: abort-string ( -- addr ) (abort-string) (abort-text) 2@ 255 min third cell+ place dup cell+ over ! ;
