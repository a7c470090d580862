\ What the library does before its memory is saved in an executable.

\ Internal: the name of a file that is open; 0 0 if there is none.
: (any-open-file) ( -- addr u )
    (slots) @ 3 +do i (slot) @ dup stream.id @ if stream.name $@ unloop exit then drop loop 0 0 ;

\ Internal: go back to before the first input or output, so that an executable carries nothing of it.
: (forget-streams) ( -- )
    (slots) @ 3 +do i (slot) @ free drop loop  0 (streams) !@ free drop  (slots) off
    (stdout) stream.output off  (stdin) (clear-stream)  (stdout) (clear-stream)  (stderr) (clear-stream)  (stdin) stream.descriptor off
    (stdout-buffer) /stream-buffer erase  (counted) off  (lines-taken) off  (streams-started) off  (input-started) off
    (path) $free  (other-path) $free  (draft) $free ;

\ Internal: as (CLOSE-BLOCKS), so that an executable carries nothing of them.
: (forget-blocks) ( -- ) (close-blocks) (block-buffers) 32768 erase ;

\ Internal: erase the task's scratch buffers.
: (forget-scratch) ( -- )
    (call) 56 erase  (status) 256 erase  (answer) 144 erase  (numeral) 136 erase  (picture) 512 erase
    (digits) 64 erase  0 0 (results) 2!  0 0 (long-span) 2!  0 0 (sought) 2!  (byte) off ;

\ Internal: erase all but the program's own data, unless the output is redirected or this file is open.
: (forget-buffers) ( -- redirected addr u )
    (forget-blocks) (output) (stdout) <> (any-open-file) third third or ?exit
    (forget-streams) (forget-scratch) (heap-granules) @ if 0 (trim) then ;

\ Internal: take one of its strings from $TMP, and leave that in place; 0 0 if none is left.
: (give-up-temporary) ( -- addr u ) (temporaries) 128 bounds do i @ if i $@ i off unloop exit then cell +loop 0 0 ;
