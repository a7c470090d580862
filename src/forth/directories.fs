\ Directories. An open one is a stream whose buffer holds the kernel's entries.

\ Open a directory.
: open-dir ( addr u -- dirid ior )
    (os) O_DIRECTORY 0 false (open-stream) dup 0= if over stream.directory on then  swap stream.id @ swap ;

\ Read the next name; the flag is false after the last.
: read-dir ( addr u1 dirid -- u2 flag ior )
    (stream) { addr size stream } stream stream.directory @ 0= if 0 0 (os) EBADF (errno>ior) exit then
    stream (replenish) ?dup if 0 0 rot exit then  stream (exhausted?) if 0 0 0 exit then
    \ An entry has its length at offset 16, and its name at 19.
    stream stream.get @ dup 16 + w@ stream stream.get +!  19 + cstring>sstring { name u }
    u size > if 0 0 (os) ENAMETOOLONG (errno>ior) else name addr u move u true 0 then ;

\ Close a directory.
: close-dir ( dirid -- ior ) dup (stream) stream.directory @ and close-file ;

\ Put the working directory's name in a buffer; 0 0 if it does not fit.
: get-dir ( addr u1 -- addr u2 )
    4096 (path) $!len  (path) $@ 0 (os) SYS_getcwd (kernel3) 1- { addr size u }
    u 0< u size > or if 0 0 else (path) $@ drop addr u move addr u then ;

\ Change the working directory.
: set-dir ( addr u -- ior ) (path) (c-path) 0 0 (os) SYS_chdir (kernel3) (ior) ;

\ Make a directory.
: =mkdir ( addr u mode -- ior ) >r (named) r> (os) SYS_mkdirat (kernel3) (ior) ;

\ Internal: is there a directory of this name?
: (directory?) ( addr u -- flag ) (named) 0 (statx) 0= (status-mode) (os) S_IFMT and (os) S_IFDIR = and ;

\ Make a directory and those above it.
: mkdir-parents ( addr u mode -- ior )
    { name u mode } u 1 +do name i + c@ '/' = if name i mode =mkdir drop then loop
    name u (directory?) u 0= or if 0 else name u mode =mkdir then ;

\ Remove an empty directory.
: delete-dir ( addr u -- ior ) (named) (os) AT_REMOVEDIR (os) SYS_unlinkat (kernel3) (ior) ;
