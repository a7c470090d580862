\ Sending what TYPE and EMIT print elsewhere.

\ Internal: what TO OUTFILE-ID and IS OUTFILE-ID do.
: (set-outfile) ( fileid operation xt -- ) drop 3 mod if -21 throw then (stream) (output!) ;

\ The file that TYPE writes to; TO changes it.
: outfile-id ( -- fileid ) (start-streams) (output) stream.id @ ; ' (set-outfile) set-to

\ Internal: run xt with its output going to a stream, and give what it threw.
: (redirected) ( i*x xt stream -- j*x n )
    (start-streams) (output) dup stream.id @ 2>r (output!) catch
    2r> over stream.id @ <> if drop (closed) then (output!) ;

\ Run xt with its output going to a file.
: outfile-execute ( i*x xt fileid -- j*x ) (stream) (redirected) throw ;

\ Run xt, and give its output, which lies on the heap.
: >string-execute ( i*x xt -- j*x addr u )
    { | stream[ 56 ] } stdout stream[ stream.id !  stream[ stream.collects on
    64 allocate throw 0 64 stream[ (use-buffer)  stream[ (lift-limit)
    stream[ (redirected) ?dup if stream[ stream.output @ free drop (throw) then
    stream[ stream.sent 2@ tuck - ;

\ Run xt, and append its output to a string variable.
: $exec ( i*x xt $addr -- j*x ) >r >string-execute 2dup r> $+! drop free throw ;

\ Internal: the strings that $TMP uses in turn.
128 user-buffer: (temporaries)

\ Internal: how often $TMP has run.
user (temporary#)

\ Run xt, and give its output, which lasts until $TMP has run sixteen more times.
: $tmp ( i*x xt -- j*x addr u )
    1 (temporary#) +! (temporaries) (temporary#) @ 15 and th dup >r dup $free $exec r> $@ ;
