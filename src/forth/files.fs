\ Reading and writing files. The access methods and the iors have Gforth's values.

\ The access method for reading.
0 constant r/o

\ The access method for reading and writing.
2 constant r/w

\ The access method for writing.
4 constant w/o

\ Mark an access method as binary, which changes nothing on Linux.
: bin ( fam1 -- fam2 ) 1 or ;

\ Add the permissions that CREATE-FILE gives a new file.
: +fmode ( fam1 mode -- fam2 ) 4 lshift or ;

\ Internal: holds a file name for the kernel.
user (path)

\ Internal: holds a second one.
user (other-path)

\ Internal: is this the whole name, or the directory at its start?
: (starts-path?) ( addr1 u1 addr2 u2 -- flag ) 2swap 2dup '/' (index-of) min str= ;

\ Internal: put a file name in a string variable. `~` is the home directory, and `~+` the working one.
: (expand-path) ( addr u $addr -- )
    { name u path } name u s" ~+" (starts-path?) if s" ." path $! name u 2 /string path $+! exit then
    name u s" ~" (starts-path?) if s" HOME" getenv path $! name u 1 /string path $+! exit then
    name u path $! ;

\ Internal: a file name as it is expanded.
: (expanded) ( addr1 u1 -- addr2 u2 ) (path) (expand-path) (path) $@ ;

\ Internal: a file name for the kernel. One with a zero byte in it names no file.
: (c-path) ( addr u $addr -- c-string )
    { path } path (expand-path)  path $@ 0 scan nip if 0 path $!len then  0 path c$+!  path $@ drop ;

\ Internal: the first two arguments of the kernel's calls that take a name.
: (named) ( addr u -- descriptor c-string ) (os) AT_FDCWD -rot (path) (c-path) ;

\ Internal: open a stream.
: (open-stream) ( addr u flags mode writable -- stream ior )
    { name u flags mode writable } writable negate (writes) +!
    name u (named) flags (os) O_CLOEXEC or mode 0 0 (os) SYS_openat (kernel6) { descriptor }
    descriptor 0< if (closed) name u descriptor 512 - (failed) exit then
    name u descriptor writable (adopt) 0 ;

\ Internal: open a file, with further flags.
: (open) ( addr u fam flags -- fileid ior )
    over 6 and { fam flags access }
    access w/o = if (os) O_WRONLY else access flags or if (os) O_RDWR else (os) O_RDONLY then then flags or
    fam 4 rshift $FFF and ?dup 0= if $1B6 then  access 0<> (open-stream) { stream ior }
    ior flags or access w/o = or 0= if stream stream.descriptor @ (note-read) then  stream stream.id @ ior ;

\ Open a file that exists.
: open-file ( addr u fam -- fileid ior ) 0 (open) ;

\ Make a file, or empty it, and open it.
: create-file ( addr u fam -- fileid ior ) (os) O_CREAT (os) O_TRUNC or (open) ;

\ Write out a file's buffer and close it.
: close-file ( fileid -- ior ) (stream) (close) nip ;

\ Start a shell command, to read from or write to.
: open-pipe ( addr u fam -- fileid ior )
    6 and 0<> { command u writable } command u writable (start-piped) { process descriptor }
    descriptor 0< if 0 descriptor (ior) exit then
    command u descriptor writable (adopt) process over stream.process ! stream.id @ 0 ;

\ Close a pipe, and wait for its command.
: close-pipe ( fileid -- status ior )
    (stream) dup stream.process @ 0<> swap (close) rot 0= if drop (os) EBADF (errno>ior) then ;

\ Write a string.
: write-file ( addr u fileid -- ior ) (stream) (put) ;

\ Write one byte.
: emit-file ( c fileid -- ior ) (stream) (put-byte) ;

\ Internal: write a line that does not simply fit; to a terminal or standard error, in one piece.
: (put-line-slowly) ( addr u stream -- ior )
    { stream } stream (buffer) ?dup if exit then  newline stream (put-slowly) ; seldom

\ Write a string and a line feed.
: write-line ( addr u fileid -- ior )
    (stream) { stream } dup stream (fits?) if stream (put) drop #lf stream (put-byte) else stream (put-line-slowly) then ;

\ Write out a file's buffer.
: flush-file ( fileid -- ior )
    (stream) dup (closed) = if drop (os) EBADF (errno>ior) exit then
    dup (standard?) if drop (stdout) then (flush) ;

\ Internal: where a read that passes the buffer by has got to.
user (received)

\ Internal: read some bytes when none have been read ahead. Many go straight to their place.
: (read-more) ( addr u1 stream -- u2 ior )
    { addr u stream } stream (stdin) = u stream stream.chunk @ 4096 max u< or if
        stream stream.adrift @ if u 2* 4096 umin stream stream.chunk @ max stream stream.chunk ! then
        0 stream (refill) exit
    then
    stream (start-reading) ?dup if 0 swap exit then
    addr (received) !  (received) u stream (receive)  (received) @ addr - swap ; seldom

\ Read u1 bytes, or u2 if the file ends first.
: read-file ( addr u1 fileid -- u2 ior )
    (stream) { addr size stream | length } begin
        stream (ahead) size length - umin { from u }
        from addr length + u move  from u + stream stream.get !  u +to length
        length size <>
    while
        addr size length /string stream (read-more) ?dup if nip length swap exit then
        dup +to length 0= stream (exhausted?) and if length 0 exit then
    repeat  stream (closed) = if 0 (os) EBADF (errno>ior) else length 0 then ;

\ Internal: take a LF, if that is next.
: (skip-line-feed) ( stream -- )
    dup (replenish) drop dup (ahead) if c@ #lf = negate swap stream.get +! else 2drop then ;

\ Read at most u1 bytes of a line; the flag is false at the end of the file.
: read-line ( addr u1 fileid -- u2 flag ior )
    \ The terminator of a line that fills the buffer is left for the next call, as the standard asks.
    (stream) { addr size stream | length } begin
        stream (exhausted?) if
            stream (refill) ?dup if 0 0 rot exit then
            stream (exhausted?) if length dup 0<> 0 exit then
        then
        stream (ahead) size length - umin 2dup (line-length) { from seen u }
        from addr length + u move  u +to length
        u seen u< if
            from u + count swap stream stream.get ! #cr = if stream (skip-line-feed) then
            length true 0 exit
        then
        from u + stream stream.get !
    length size = until length true 0 ;

\ Read one byte; -1 at the end of the file.
: key-file ( fileid -- c )
    (stream) dup (exhausted?) if dup (refill) throw dup (exhausted?) if drop -1 exit then then (take) ;

\ Whether nothing is left to read.
: file-eof? ( fileid -- flag ) (stream) dup (replenish) throw (exhausted?) ;

\ Where the next byte is read or written.
: file-position ( fileid -- ud ior )
    (stream) { stream }
    stream stream.adrift @ if stream stream.position @ else 0 (os) SEEK_CUR stream (seek) then
    dup 0< if 0 0 rot (ior) exit then  stream (ahead) nip - stream stream.sent 2@ - + 0 0 ;

\ The bytes in a file.
: file-size ( fileid -- ud ior )
    (stream) { stream } stream (flush) ?dup if 0 0 rot exit then
    stream stream.descriptor @ s\" \z" drop (os) AT_EMPTY_PATH (statx) ?dup if 0 0 rot else (status-size) 0 0 then ;

\ Internal: a size or position for the kernel, which refuses a negative one.
: (file-offset) ( ud -- n ) 0<> or ;

\ Internal: go to a position among the bytes that have been read ahead, if no write may have changed them.
: (move-in-buffer) ( position stream -- flag )
    { position stream } stream stream.position @ position - { back }
    stream stream.adrift @ stream stream.read-at @ (writes) @ = and
    back stream stream.got @ stream stream.input @ - u<= and
    dup if stream stream.got @ back - stream stream.get ! then ;

\ Choose where the next byte is read or written.
: reposition-file ( ud fileid -- ior )
    \ Once the kernel has shown that the file can be moved in, it is told only with the next read or write.
    (stream) -rot (file-offset) { stream position } stream (flush) ?dup if exit then
    position stream (move-in-buffer) if 0 exit then
    stream stream.seekable @ 0= position 0< or if
        position (os) SEEK_SET stream (seek) (ior) ?dup if exit then  stream stream.seekable on
    then
    stream (drop-input)  position stream stream.position !  stream stream.adrift on  256 stream stream.chunk !  0 ;

\ Cut a file short, or fill it up with zeros.
: resize-file ( ud fileid -- ior )
    (stream) -rot (file-offset) { stream size } stream (flush) ?dup if exit then  stream (unread) ?dup if exit then
    1 (writes) +!  stream stream.descriptor @ size 0 (os) SYS_ftruncate (kernel3) (ior) ;

\ Remove a file.
: delete-file ( addr u -- ior ) (named) 0 (os) SYS_unlinkat (kernel3) (ior) ;

\ Give the first file the second name.
: rename-file ( addr1 u1 addr2 u2 -- ior )
    (other-path) (c-path) >r (named) (os) AT_FDCWD r> 0 0 (os) SYS_renameat (kernel6) (ior) ;

\ Whether a file exists, and how it can be opened.
: file-status ( addr u -- fam ior )
    (named) 0 (statx) ?dup if 0 swap else (status-mode) $92 and if r/w else r/o then 0 then ;

\ Internal: read the rest of a file into the heap, in one piece if the file knows its size.
: (slurp) ( fileid -- addr u ior )
    { id | text length } id file-size 2drop id file-position 2drop - 0 max 1+ { size } begin
        text size resize if drop text free drop 0 0 -59 exit then to text
        text size length /string id read-file ?dup if nip text free drop 0 0 rot exit then +to length
        length size =
    while size 2* 4096 max to size repeat
    text length resize drop length 0 ;

\ Read the rest of a file into the heap.
: slurp-fid ( fileid -- addr u ) (slurp) throw ;

\ Read a whole file into the heap.
: slurp-file ( addr1 u1 -- addr2 u2 )
    { name u } name u r/o open-file ?dup 0= if dup (slurp) >r rot close-file drop r> else 0 swap then
    ?dup if name u rot (cannot-read) then ;

\ Set a string variable to the rest of a file.
: $slurp ( fileid $addr -- ) dup $free $+slurp ;

\ Append the rest of a file to a string variable.
: $+slurp ( fileid $addr -- ) >r slurp-fid 2dup r> $+! drop free throw ;

\ Set a string variable to the content of a file.
: $slurp-file ( addr u $addr -- ) dup $free $+slurp-file ;

\ Append the content of a file to a string variable.
: $+slurp-file ( addr u $addr -- ) >r r/o open-file throw dup r> $+slurp close-file throw ;

\ Set a string array to the lines of the rest of a file.
: $[]slurp ( fileid $[]addr -- )
    { array } array $[]free slurp-fid over { text }
    begin dup while #lf $split 2swap 2dup s\" \r" string-suffix? + array $+[]! repeat
    2drop text free throw ;

\ Set a string array to the lines of a file.
: $[]slurp-file ( addr u $[]addr -- ) >r r/o open-file throw dup r> $[]slurp close-file throw ;
