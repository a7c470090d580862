\ A stream is a descriptor with a buffer for each direction.
\
\ writing:  | sent ... put | free ... limit |        reading:  | taken | get ... got |
\
\ The usual case needs only one comparison: a limit of zero, or nothing between get and got, sends
\ the next operation down its slow path, which does whatever else is needed.

\ Internal: the file id by which programs know it; zero once it is closed.
0 offset: stream.id

\ Internal: the first byte that has not gone out. It makes a span with the next field.
8 offset: stream.sent

\ Internal: where the next byte is put.
16 offset: stream.put

\ Internal: how far bytes may be put without further ado.
24 offset: stream.limit

\ Internal: the buffer for writing, or zero.
32 offset: stream.output

\ Internal: its size.
40 offset: stream.size

\ Internal: true if it collects a string, whose buffer grows. Such a stream ends with this field.
48 offset: stream.collects

\ Internal: the next byte to take.
56 offset: stream.get

\ Internal: the end of what has been read ahead.
64 offset: stream.got

\ Internal: the buffer for reading, or zero.
72 offset: stream.input

\ Internal: how much to read ahead. It starts small after a move, and doubles.
80 offset: stream.chunk

\ Internal: the kernel's descriptor.
88 offset: stream.descriptor

\ Internal: true if it was opened for writing.
96 offset: stream.writable

\ Internal: true if someone is watching, so that nothing may wait in a buffer.
104 offset: stream.watched

\ Internal: true once the kernel has let it be repositioned.
112 offset: stream.seekable

\ Internal: true while its position is in the next field, and not the kernel's.
120 offset: stream.adrift

\ Internal: where in the file the read-ahead ends, while it is adrift.
128 offset: stream.position

\ Internal: true if the last write was interrupted while it waited.
136 offset: stream.stalled

\ Internal: true if the last byte that went out did not end a line.
144 offset: stream.line-open

\ Internal: the process at the other end of a pipe, or zero.
152 offset: stream.process

\ Internal: true if it reads the entries of a directory.
160 offset: stream.directory

\ Internal: a string variable with its name, for reports.
168 offset: stream.name

\ Internal: (WRITES) when a whole chunk was read ahead, within which one may then move; or else -1.
176 offset: stream.read-at

\ Internal: the bytes in a stream.
184 constant /stream

\ Internal: the bytes in a buffer. One for reading has some more, which may be looked at.
65536 constant /stream-buffer

\ Internal: a longer string costs more to copy than to write by itself.
32768 constant (longest-copy)

\ Internal: the buffer of standard output, which so needs no heap.
65536 buffer: (stdout-buffer)

\ Internal: counts the occasions on which the program may have changed a file.
variable (writes)

\ Internal: true once the standard streams are set up.
variable (streams-started)

\ Internal: standard input.
184 buffer: (stdin)

\ Internal: standard output.
184 buffer: (stdout)

\ Internal: standard error.
184 buffer: (stderr)

\ Internal: the stream of every file id that is not open.
184 buffer: (closed)

\ Standard input.
$100000000 constant stdin

\ Standard output.
$100000001 constant stdout

\ Standard error.
$100000002 constant stderr

\ What a write to standard output or error throws if nobody reads it any more.
-2047 constant broken-pipe-error

\ Internal: set up the standard streams. Until then they are zeros, so each way to them is a slow path.
: (start-streams) ( -- )
    (streams-started) @ ?exit  -1 (closed) stream.descriptor !  stdin (stdin) !
    stdout (stdout) !  1 (stdout) stream.descriptor !  (stdout) stream.writable on
    (stdout-buffer) dup (stdout) stream.output ! dup (stdout) stream.sent 2!  /stream-buffer (stdout) stream.size !
    1 (os) TCGETS (status) (os) SYS_ioctl (kernel3) 0= (stdout) stream.watched !
    stderr (stderr) !  2 (stderr) stream.descriptor !  (stderr) stream.writable on  (stderr) stream.watched on
    (streams-started) on ;

\ Internal: after a failed read or write, wait if that will help and give zero, or else give the ior.
: (wait-or-ior) ( n stream events -- ior )
    { n stream events } n (os) EFAULT + 0= -9 and throw
    n (os) EAGAIN + if n (ior) else stream stream.descriptor @ events -1 (ready?) drop 0 then ;

\ Internal: does the host take this stream's bytes, and not the kernel?
: (diverted?) ( stream -- flag ) (stdout) = (diversion) @ 0<> and ;

\ Internal: write the bytes from one address of a span to the other, and move the first along.
: (send) ( span stream -- ior )
    { span stream } span 2@ = if 0 exit then  stream stream.stalled on  stream (stdout) <> negate (writes) +!
    begin span 2@ <> while
        (busy) on
        stream (diverted?) if span @ span 2@ - (hand-over)
        else stream stream.descriptor @ span @ span 2@ - (os) SYS_write (kernel3) then
        dup 0 max span +!  (busy) off
        dup 0< if stream (os) POLLOUT (wait-or-ior) ?dup if exit then else drop then
    repeat
    stream stream.stalled off  span @ 1- c@ 10 <> stream stream.line-open !  0 ;

\ Internal: throw if the ior says that standard output or error is a closed pipe.
: (unless-broken) ( ior stream -- ior )
    stream.id @ stdout - 2 u< if dup -512 (os) EPIPE - = broken-pipe-error and throw then ;

\ Internal: drop what has not gone out.
: (drop-output) ( stream -- ) (busy) on dup stream.output @ dup rot stream.sent 2! (busy) off ;

\ Internal: write out the buffer. What fails to go is dropped, so that it is reported once.
: (drain) ( stream -- ior )
    { stream } stream stream.sent stream (send)  stream (drop-output)  stream (unless-broken) ;

\ Internal: write out the buffer, and send the next write down the slow path.
: (stop-writing) ( stream -- ior ) dup stream.limit off  dup (drain)  swap (stdout) = if (output-waiting) off then ;

\ Internal: write out the buffer, and the host's too.
: (flush) ( stream -- ior )
    { stream } stream (stop-writing) ?dup if exit then
    stream (diverted?) if (flush-diversion) (ior) stream (unless-broken) else 0 then ;

\ Internal: write out standard output, and throw if that fails.
: (flush-output) ( -- ) (stdout) (flush) ?dup if 0 0 rot (output-failed) then ;

\ Internal: move what waits for standard output into the buffer that C prints to.
: (hand-on-output) ( -- ) (stdout) (stop-writing) ?dup if 0 0 rot (output-failed) then ; seldom

\ Internal: keep the order of what Forth and C print.
: (before-c) ( -- ) (output-waiting) @ if (hand-on-output) then ;

\ Internal: what has been read ahead and not yet taken.
: (ahead) ( stream -- addr u ) dup stream.get @ swap stream.got @ over - ;

\ Internal: has all that was read ahead been taken?
: (exhausted?) ( stream -- flag ) dup stream.get @ swap stream.got @ = ;

\ Internal: the line feeds taken from standard input that the interpreter has not heard of.
variable (lines-taken)

\ Internal: up to where in its buffer they have been counted.
variable (counted)

\ Internal: count the lines that have been taken, so that a report on piped source names the right one.
: (count-lines) ( -- )
    (counted) @ (stdin) stream.get @ dup (counted) ! over - (line-feeds) (lines-taken) +! ;

\ Internal: forget what has been read ahead.
: (drop-input) ( stream -- )
    { stream } (busy) on  stream (stdin) = if (input-started) on (count-lines) stream stream.input @ (counted) ! then
    stream stream.input @ dup stream stream.get 2!  (busy) off ;

\ Internal: move the kernel's position.
: (seek) ( n whence stream -- n2 ) stream.descriptor @ -rot (os) SYS_lseek (kernel3) ;

\ Internal: give back what was read ahead. A device keeps its two directions apart anyway.
: (unread) ( stream -- ior )
    { stream } stream (ahead) nip { u }
    stream stream.adrift @ if stream stream.position @ u - (os) SEEK_SET
    else u 0= if 0 exit then u negate (os) SEEK_CUR then
    stream (seek) dup 0< if dup (os) ESPIPE + if (ior) else drop 0 then exit then drop
    stream (drop-input)  stream stream.adrift off  0 ;

\ Internal: give a stream a block for writing, of which u1 bytes are filled.
: (use-buffer) ( addr u1 u2 stream -- )
    { addr used size stream } addr used + addr stream stream.sent 2!
    addr stream stream.output !  size stream stream.size ! ;

\ Internal: let bytes be put up to the end of the buffer.
: (lift-limit) ( stream -- ) dup stream.output @ over stream.size @ + swap stream.limit ! ;

\ Internal: get ready to write.
: (start-writing) ( stream -- ior )
    { stream } (start-streams)
    stream stream.writable @ 0= if (os) EBADF (errno>ior) exit then
    stream (stdout) = if (output-waiting) on then  stream (stderr) = if (flush-output) then
    stream stream.input @ stream stream.adrift @ or if stream (unread) ?dup if exit then then
    stream stream.output @ 0= if /stream-buffer allocate ?dup if nip exit then 0 /stream-buffer stream (use-buffer) then
    stream stream.watched @ 0= if stream (lift-limit) then 0 ;

\ Internal: the free bytes of the buffer.
: (room) ( stream -- u ) dup stream.output @ over stream.size @ + swap stream.put @ - ;

\ Internal: put a string for which there is room.
: (append) ( addr u stream -- ) { addr u stream } addr stream stream.put @ u move  u stream stream.put +! ;

\ Internal: make room for u more bytes in a string that is being collected.
: (enlarge) ( u stream -- )
    { u stream } u 0< -9 and throw  stream stream.sent 2@ - dup u + stream stream.size @ 2* umax { used size }
    (busy) on  stream stream.output @ size resize if (busy) off -59 throw then
    used size stream (use-buffer)  stream (lift-limit)  (busy) off ;

\ Internal: a span of the program's own memory, which is too long to copy.
16 user-buffer: (long-span)

\ Internal: put a string, whatever that takes, and leave it in the buffer if it fits.
: (buffer) ( addr u stream -- ior )
    { addr u stream } stream stream.collects @ if
        u stream (room) u> if u stream (enlarge) then
    else
        stream (start-writing) ?dup if exit then
        u stream (room) (longest-copy) umin u> if stream (drain) ?dup if exit then then
        u (longest-copy) u> if
            addr u + addr (long-span) 2!  (long-span) stream (send) stream (unless-broken) exit
        then
    then addr u stream (append) 0 ;

\ Internal: after a string has been put with this ior, show it at once if someone is watching.
: (show) ( ior1 stream -- ior2 )
    over if drop exit then  dup stream.collects @ if drop exit then
    dup stream.watched @ if nip (flush) else drop then ;

\ Internal: put a string that does not simply fit.
: (put-slowly) ( addr u stream -- ior ) dup >r (buffer) r> (show) ; seldom

\ Internal: does a string of this length simply fit?
: (fits?) ( u stream -- flag ) over (longest-copy) u> if 2drop false else tuck stream.put @ + swap stream.limit @ u< then ;

\ Internal: put a string of any length.
: (put-any) ( addr u stream -- ior ) 2dup (fits?) if (append) 0 else (put-slowly) then ;

\ Internal: put a string. Up to 16 bytes go as two cells, whatever follows them.
: (put) ( addr u stream -- ior )
    dup stream.put @ { addr u stream dest }
    u 1- 16 u< if dest 16 + stream stream.limit @ u< if addr 16 (near-page-end?) 0= if
        addr 2@ dest 2!  dest u + stream stream.put !  0 exit
    then then then addr u stream (put-any) ;

\ Internal: holds a byte that is put as a string.
user (byte)

\ Internal: put a byte that does not simply fit.
: (put-byte-slowly) ( c stream -- ior ) swap (byte) ! (byte) 1 rot (put-slowly) ; seldom

\ Internal: put a byte.
: (put-byte) ( c stream -- ior )
    dup stream.put @ { c stream dest } dest stream stream.limit @ u>= if c stream (put-byte-slowly) exit then
    c dest c!  dest 1+ stream stream.put !  0 ;

\ Internal: the system call that reads a stream.
: (reading-call) ( stream -- number )
    dup stream.directory @ if drop (os) SYS_getdents64 exit then
    stream.adrift @ if (os) SYS_pread64 else (os) SYS_read then ;

\ Internal: read at most u bytes to the address in a cell, and move that along.
: (receive) ( addr u stream -- ior )
    { pointer u stream } stream stream.read-at on  begin
        (busy) on
        stream stream.descriptor @ pointer @ u stream stream.position @ 0 0 stream (reading-call) (kernel6)
        dup 0 max dup pointer +! stream stream.position +!  (busy) off
        dup 0<
    while stream (os) POLLIN (wait-or-ior) ?dup if exit then repeat drop 0 ;

\ Internal: get ready to read, once all that was read ahead has been taken.
: (start-reading) ( stream -- ior )
    (start-streams) dup (stdin) = if (flush-output) then  (stop-writing) ;

\ Internal: read ahead. Nothing more is there afterwards at the end of the file.
: (read-ahead) ( stream -- ior )
    { stream } stream (start-reading) ?dup if exit then
    stream (closed) = if (os) EBADF (errno>ior) exit then
    stream stream.input @ 0= if /stream-buffer 64 + allocate ?dup if nip exit then stream stream.input ! then
    stream (drop-input)  stream stream.chunk @ ?dup 0= if 16384 then { u }
    u 2* /stream-buffer min stream stream.chunk !  stream stream.got u stream (receive)
    stream (ahead) nip u = stream (stdin) <> and if (writes) @ stream stream.read-at ! then ;

\ Internal: read ahead; from a terminal, a whole line that it has let the user edit.
: (refill) ( stream -- ior ) dup (stdin) = if (restore-terminal) drop then (read-ahead) ; seldom

\ Internal: read ahead if nothing is there.
: (replenish) ( stream -- ior ) dup (exhausted?) if (refill) else drop 0 then ;

\ Internal: take a byte that is there.
: (take) ( stream -- c ) dup stream.get @ count swap rot stream.get ! ;
