\ Text on the task's output, and lines from standard input.

\ Internal: how far the stream that TYPE writes to lies from that of standard output, so that zero is a start.
user (output-offset)

\ Internal: the stream that TYPE writes to.
: (output) ( -- stream ) (output-offset) @ (stdout) + ;

\ Internal: choose the stream that TYPE writes to.
: (output!) ( stream -- ) (stdout) - (output-offset) ! ;

\ Internal: throw for output that failed.
: (cannot-print) ( ior -- ) (output) (stdout) = if 0 0 rot (output-failed) else throw then ; seldom

\ Print one byte.
: emit ( c -- ) (output) (put-byte) ?dup if (cannot-print) then ;

\ Print a string.
: type ( addr u -- ) (output) (put) ?dup if (cannot-print) then ;

\ Start a new line.
: cr ( -- ) 10 emit ;

\ Print a space.
: space ( -- ) bl emit ;

\ Print n spaces.
: spaces ( n -- ) begin dup 0> while s"                 " third min type 16 - repeat drop ;

\ Can EMIT print without waiting?
: emit? ( -- flag ) 1 (os) POLLOUT 0 (ready?) ;

\ Internal: throw unless standard input could be read.
: (unless-unreadable) ( ior -- ) ?dup if 0 0 rot (output-failed) then ;

\ Internal: take what is at hand of a line of standard input, with its LF; nothing at the end of the input.
: (line-part) ( -- addr u )
    (stdin) (replenish) (unless-unreadable)
    (stdin) (ahead) 2dup #lf (index-of) 1+ umin  dup (stdin) stream.get +! ;

\ Internal: the next part of a line of source, and how many lines have been taken since the last.
: (source-part) ( -- addr u lines ) (line-part) (count-lines) 0 (lines-taken) !@ ;

\ Read a line of at most n1 bytes, and give its length.
: accept ( addr n1 -- n2 )
    0 max { buffer size | length last } begin
        (line-part) 2dup s\" \n" string-suffix? over 0= or { part u ended }
        u if u part u + 1- c@ #lf = + to u then
        u if part u + 1- c@ to last then
        part u size length - 0 max min buffer length + swap move  u +to length
    ended until
    length last #cr = + size min ;

\ Internal: was the cursor in the middle of a line of standard output?
: (take-open-line) ( -- flag ) false (stdout) stream.line-open !@ ;

\ Internal: write to standard error.
: (warn) ( addr u -- ) (stderr) (put-slowly) ?dup if 0 0 rot (output-failed) then ;
