\ Interpret a file.
: include ( i*x "name" -- j*x ) (name) included ;

\ Interpret a file, unless that has been done.
: require ( i*x "name" -- j*x ) (name) required ;

\ The same as REQUIRE.
: needs ( i*x "name" -- j*x ) require ;

\ Add a directory to a path.
: path+ ( path "directory" -- ) (name) rot also-path ;

\ Set the directories of a path, separated by `|`.
: path= ( path "directories" -- ) dup clear-path path+ ;

\ Add a directory to the source path.
: fpath+ ( "directory" -- ) fpath path+ ;

\ Set the directories of the source path.
: fpath= ( "directories" -- ) fpath path= ;

\ Show the source path.
: .fpath ( -- ) fpath .path ;

\ Look for a file along a path, open it for reading, and give its full name.
: open-path-file ( addr1 u1 path -- fileid addr2 u2 0 | ior )
    (find-along) 2dup r/o open-file ?dup if nip nip nip else -rot 0 then ;

\ Look for a file along the source path, open it for reading, and give its full name.
: open-fpath-file ( addr1 u1 -- fileid addr2 u2 0 | ior ) fpath open-path-file ;

\ The full name of a file along a path.
: file>path ( addr1 u1 path -- addr2 u2 ) open-path-file throw rot close-file throw ;

\ The full name of a file along the source path.
: file>fpath ( addr1 u1 -- addr2 u2 ) fpath file>path ;

\ Skip the rest of the file.
: \\\ ( "text" -- ) begin refill 0= until source nip >in ! ; immediate

\ The part of a file name after its last slash.
: basename ( addr1 u1 -- addr2 u2 ) 2dup dirname nip /string ;

\ A file name up to and with its last slash.
: dirname ( addr u1 -- addr u2 ) '/' scan-back ;

\ Whether a file name says where the file is, so that no path is searched.
: absolute-file? ( addr u -- flag )
    2dup s" /" string-prefix? >r 2dup s" ~" string-prefix? >r s" ./" string-prefix? 2r> or or ;
