\ A file of 1024-byte screens, read through 32 buffers.

\ Internal: the buffers.
32768 buffer: (block-buffers)

\ Internal: a record of three cells for each buffer.
768 buffer: (block-records)

\ Internal: one more than the block that a buffer holds; zero for none.
0 offset: record.block

\ Internal: true if it has been changed and not yet saved.
8 offset: record.updated

\ Internal: when it was last used.
16 offset: record.used

\ Internal: counts the uses of buffers.
variable (block-clock)

\ Internal: the record of the buffer that was used last, or zero.
variable (last-record)

\ Internal: the name of the block file that was chosen. An executable opens that again.
variable (block-file-name)

\ Internal: the limit and the start for a loop over the records.
: (all-records) ( -- limit start ) (block-records) 768 bounds ;

\ Internal: the buffer of a record.
: (record>buffer) ( record -- addr ) (block-records) - 24 / 10 lshift (block-buffers) + ;

\ Internal: the record of the buffer that holds a block; zero if none does.
: (holding) ( u -- record )
    1+ (last-record) @ ?dup if 2dup record.block @ = if nip exit then drop then
    (all-records) do dup i record.block @ = if drop i unloop exit then 24 +loop drop 0 ;

\ Internal: move to a block of the file.
: (seek-block) ( u -- ior ) 10 lshift 0 (block-file) @ reposition-file ;

\ Internal: write a buffer to the file if it has been changed.
: (save-record) ( record -- )
    { record } record record.updated @ 0= ?exit
    record record.block @ 1- (seek-block)
    ?dup 0= if record (record>buffer) 1024 (block-file) @ write-file then
    ?dup 0= if (block-file) @ flush-file then
    ?dup if -34 (block-failed) then  record record.updated off ;

\ Write the changed blocks to the file.
: save-buffers ( -- ) (all-records) do i (save-record) 24 +loop ;

\ Free every buffer, dropping changes.
: empty-buffers ( -- ) (block-records) 768 erase  (last-record) off ;

\ Internal: write out the blocks, and close their file.
: (close-blocks) ( -- ) save-buffers empty-buffers 0 (block-file) !@ ?dup if close-file drop then ;

\ Internal: use a block file, which is opened with further flags, or else only for reading.
: (use-blocks) ( addr u flags -- )
    { flags } (find-source) { name u } name u r/w flags (open)
    ?dup if nip name u r/o open-file if name u fourth (cannot-read) then nip then
    dup (stream) stream.descriptor @ (note-read)  (close-blocks) (block-file) ! ;

\ Choose the block file, and make it if need be; `blocks.fb` at first.
: open-blocks ( addr u -- )
    save-buffers 2dup (os) O_CREAT (use-blocks)
    \ Where a search path led on this machine is nothing for an executable to carry.
    (block-file) @ (file-name) 2dup s" /" string-prefix? if 2drop else 2nip then (block-file-name) $! ;

\ Internal: open the block file. One that the program chose before it was built must still be there.
: (need-block-file) ( -- )
    (block-file-name) $@ dup if 0 (use-blocks) else 2drop s" blocks.fb" open-blocks then ;

\ Internal: read a block into the buffer that has been unused for longest.
: (read-block) ( u -- record )
    { u } (block-file) @ 0= if (need-block-file) then
    (block-records) (all-records) do i record.used @ over record.used @ < if drop i then 24 +loop { record }
    record (save-record)  record record.block off  record (record>buffer) 1024 blank
    u (seek-block) ?dup 0= if record (record>buffer) 1024 (block-file) @ read-file nip then
    ?dup if -33 (block-failed) then  u 1+ record record.block !  record ; seldom

\ A buffer that holds a block. Beyond the file's end are spaces.
: block ( u -- addr )
    dup 32 rshift if -35 throw then  dup (holding) ?dup if nip else (read-block) then { record }
    1 (block-clock) +!  (block-clock) @ record record.used !  record (last-record) !  record (record>buffer) ;

\ Mark the block used last as changed.
: update ( -- ) (last-record) @ dup if dup record.block @ else 0 then 0= -35 and throw record.updated on ;

\ Whether a block has been changed and not yet saved.
: updated? ( u -- flag ) (holding) dup if record.updated @ then ;

\ The variable that holds the block that LIST showed last.
variable scr

\ The characters in a line of a block.
64 constant c/l

\ The lines in a block.
16 constant l/s

\ Choose the block file.
: use ( "name" -- ) (name) open-blocks ;

\ A buffer for a block; the same as BLOCK.
: buffer ( u -- addr ) block ;

\ Write the changed blocks to the file, and free every buffer.
: flush ( -- ) save-buffers empty-buffers ;

\ Show a block.
: list ( u -- )
    dup block over scr ! ." Screen " over dec. swap updated? 0= if ." not " then ." modified" cr
    l/s 0 do i 2 dec.r space dup i c/l * + c/l type cr loop drop ;

\ Interpret the blocks from u1 to u2.
: thru ( i*x u1 u2 -- j*x ) 1+ swap u+do i load loop ;

\ Interpret the block n places after the present one.
: +load ( i*x n -- j*x ) blk @ + load ;

\ Interpret the blocks from n1 to n2 places after the present one.
: +thru ( i*x n1 n2 -- j*x ) blk @ + swap blk @ + swap thru ;

\ Go on with the next block.
: --> ( -- ) refill drop ; immediate
