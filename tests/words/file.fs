\ Files, directories, search paths and redirection. It runs in an empty folder.

0 value file
create line 100 allot
: put ( text u name u -- ) w/o create-file throw dup >r write-file throw r> close-file throw ;
: holds? ( text u name u -- flag ) slurp-file str= ;
: next-line? ( addr u -- flag ) line 100 file read-line throw drop line swap str= ;

t{ s" data" r/w create-file swap to file -> 0 }t
t{ s" one" file write-line s" two" file write-file '!' file emit-file -> 0 0 0 }t
t{ file file-position file file-size -> 8. 0 8. 0 }t
t{ 0. file reposition-file s" one" next-line? file file-position -> 0 true 4. 0 }t
\ Writing after reading goes where the program is, not where the buffer ends.
t{ s" T" file write-file file key-file file file-eof? -> 0 'w' false }t
t{ line 100 file read-file line 100 file read-file file file-eof? file key-file -> 2 0 0 0 true -1 }t
t{ 6. file resize-file file flush-file s\" one\nTw" s" data" holds? -> 0 0 true }t
t{ file close-file file close-file -> 0 -521 }t
\ A later file takes the slot, but not the id.
t{ s" data" r/o open-file throw s" x" file write-file over file <> rot to file -> -521 true }t
t{ s" x" file write-file 8 1 file ' read-file catch nip nip nip file close-file -> -521 -9 0 }t
t{ s" data" s" moved" rename-file s" data" file-status nip s" moved" file-status -> 0 -514 r/w 0 }t
t{ s" moved" delete-file s" moved" r/o open-file -> 0 0 -514 }t

s\" a\r\nb\rc\n\nd" s" lines" put  s" lines" r/o open-file throw to file
t{ s" a" next-line? s" b" next-line? s" c" next-line? s" " next-line? s" d" next-line? -> true true true true true }t
t{ line 100 file read-line file close-file -> 0 false 0 0 }t

200000 constant large  large allocate throw large 2constant big  big 'z' fill
t{ big s" big" put big s" big" holds? -> true }t
variable text  variable rows
t{ s" lines" text $slurp-file text $@len s" lines" rows $[]slurp-file rows $[]# 0 rows $[]@ nip -> 9 4 1 }t

\ The source's own file stands after the current line.
source-id to file  s" this line is data" next-line?
this line is data
0= throw
t{ sourcefilename basename s" file.fs" str= sourceline# -> true 37 }t

\ Directories and paths
t{ s" sub/deep" &511 mkdir-parents s" sub" &511 =mkdir -> 0 -529 }t
: entries ( addr u -- n ) open-dir throw >r 0 begin line 100 r@ read-dir throw nip while 1+ repeat r> close-dir throw ;
t{ s" sub" entries -> 3 }t
s" 1" s" near.fs" put  s" 2" s" sub/near.fs" put  s" 3" s" sub/deep/far.fs" put
s" include near.fs include ./near.fs include ~+/near.fs include ../near.fs" s" sub/main.fs" put
t{ include ~+/sub/main.fs -> 2 2 1 1 }t
t{ s" far.fs" ' included catch nip nip fpath path+ ~+/sub/deep include far.fs -> -514 3 }t
variable own-path  own-path path= nowhere|sub
t{ s" near.fs" own-path file>path s" sub/near.fs" str= s" far.fs" own-path open-path-file -> true -514 }t
t{ s" sub" set-dir line 100 get-dir basename s" sub" str= s" .." set-dir -> 0 true 0 }t

\ REQUIRE knows a file by any name, and MARKER makes it forget.
s" 7" s" once.fs" put
t{ marker back require ~+/once.fs needs ~+/sub/../once.fs back s" ~+/once.fs" included? require ~+/once.fs -> 7 false 7 }t
s\" skipped\n8 source-id\n\\\\\\\nnever" s" rest.fs" put  s" rest.fs" r/o open-file throw to file
t{ s" skipped" next-line? file include-file file close-file -> true 8 file -521 }t
t{ s" lines" r/o open-file throw [: refill drop source nip ;] execute-parsing-file -> 1 }t

\ Redirection
t{ [: 1 . [: 2 . ;] >string-execute type type ;] s" x" rot >string-execute s" 1 2 x" str= -> true }t
s" out" w/o create-file throw to file
t{ [: ." a" s" b" file write-file throw 3 . outfile-id ;] file outfile-execute outfile-id -> file stdout }t
t{ file to outfile-id ." c" stdout to outfile-id file close-file s" ab3 c" s" out" holds? -> 0 true }t
t{ [: 1 . 5 throw ;] ' >string-execute catch nip outfile-id -> 5 stdout }t
t{ [: 12 . ;] $tmp s" 12 " str= -> true }t

\ Pipes
t{ s" tr a-z A-Z >upper; exit 2" w/o open-pipe throw s" abc" third write-file swap close-pipe -> 0 512 0 }t
t{ s" ABC" s" upper" holds? -> true }t
