\ What file ids stand for. An id holds a serial number above a slot, so one that was closed never
\ reaches a later file. The standard streams have the first three slots, and a descriptor the third after it.

\ Internal: the array of streams, by slot. One that has never been used has the closed stream.
variable (streams)

\ Internal: its length.
variable (slots)

\ Internal: how many files have been opened.
variable (serial)

\ Internal: the stream of a slot.
: (slot) ( u -- addr ) cells (streams) @ + ;

\ Internal: make the array reach this slot.
: (reach-slot) ( u -- )
    (start-streams) dup (slots) @ u< if drop exit then
    2* 16 max dup cells allocate throw { size array }
    size 0 do i (slots) @ < if i (slot) @ else (closed) then array i th ! loop
    (stdin) array !  (stdout) array 1 th !  (stderr) array 2 th !
    array (streams) !@  size (slots) !  free throw ;

\ Internal: the stream of an id that the array does not know.
: (unlisted) ( fileid -- stream )
    0 (reach-slot) stdin - dup 3 u< if (slot) @ else drop (closed) then ; seldom

\ Internal: the stream of an id; the closed one unless that is open.
: (stream) ( fileid -- stream )
    dup $FFFFFF and dup (slots) @ u< if (slot) @ 2dup stream.id @ = if nip exit then then drop (unlisted) ;

\ Internal: is it one of the three that are always open?
: (standard?) ( stream -- flag ) stream.id @ stdin - 3 u< ;

\ Internal: make a stream for an open descriptor.
: (adopt) ( addr u descriptor writable -- stream )
    over 3 + { name u descriptor writable slot }  slot (reach-slot)
    slot (slot) @ (closed) = if /stream allocate throw dup /stream erase slot (slot) ! then
    slot (slot) @ { stream }  name u stream stream.name $!
    descriptor stream stream.descriptor !  writable stream stream.writable !
    1 (serial) +!  (serial) @ 24 lshift stdin + slot + stream stream.id !  1 (open-files) +!  stream ;

\ Internal: make a file id for a source file that the interpreter has opened.
: (adopt-source) ( addr u descriptor -- fileid ) false (adopt) stream.id @ ;

\ Internal: the name by which a file was opened.
: (file-name) ( fileid -- addr u ) (stream) stream.name $@ ;

\ Internal: free a stream's buffers, and make it a closed one.
: (clear-stream) ( stream -- )
    { stream } (busy) on  stream stream.output @ free drop  stream stream.input @ free drop
    stream stream.name $free  stream /stream erase  -1 stream stream.descriptor !  (busy) off ;

\ Internal: write out a stream, close it, and wait for its command if it has one.
: (close) ( stream -- status ior )
    { stream } stream stream.id @ 0= if 0 (os) EBADF (errno>ior) exit then
    stream (standard?) if 0 (stdout) (flush) exit then
    stream (flush)  stream stream.process @ stream stream.descriptor @ { ior process descriptor }
    (output) stream = if (closed) (output!) then  stream (clear-stream)  -1 (open-files) +!
    descriptor 0 0 (os) SYS_close (kernel3) ior 0= if (ior) to ior else drop then
    process if process (wait-for) else 0 then ior ;

\ Internal: as (FLUSH), but give up soon on a reader for which the program was waiting when it was interrupted.
: (last-flush) ( stream -- ior )
    dup stream.stalled @ if dup stream.descriptor @ (os) POLLOUT 200 (ready?) 0= if dup (drop-output) then then
    (flush) ;

\ Internal: write out a stream with xt, and throw with its name if that fails.
: (write-out) ( stream xt -- ) over >r execute r> stream.name $@ rot dup if (output-failed) else drop 2drop then ;

\ Internal: write out every open file with xt. An error waits until the others have been tried.
: (write-out-files) ( xt -- )
    { xt | error } (slots) @ 3 +do
        i (slot) @ stream.id @ if i (slot) @ xt ['] (write-out) catch ?dup if error 0= and +to error 2drop then then
    loop error throw ;

\ Internal: write out the files, for another process to see.
: (flush-files) ( -- ) 1 (writes) +! ['] (flush) (write-out-files) ;

\ Internal: write out the files as the program ends.
: (finish-files) ( -- ) ['] (last-flush) (write-out-files) ;

\ Internal: write out standard output as the program ends, or before an error is reported.
: (finish-output) ( -- ) (stdout) (last-flush) ?dup if 0 0 rot (output-failed) then ;

\ Internal: leave standard input just past what the program has taken, for the next reader.
: (release-input) ( -- ) (stdin) (unread) drop ;
