\ A file that is read, written and moved in at random holds what an array does.
200000 constant /model  /model allocate throw constant model  /model allocate throw constant scratch
0 value size  0 value place  0 value file
s" random.tmp" r/w create-file throw to file  1 seed!

: some ( -- u ) 1 18 random lshift random /model place - min ;
: wrote ( u -- ) scratch model place + third move  +to place  place size max to size ;
: make-text ( u -- ) scratch swap bounds ?do s\" ab\n\rcdefghijklmnopqrstuvwxyz0123456789" random + c@ i c! loop ;
: writes ( -- flag ) some dup make-text scratch over file write-file 0= swap wrote ;
: emits ( -- flag ) place /model = if true exit then  1 make-text scratch c@ file emit-file 0= 1 wrote ;
: left ( -- addr u ) model size place /string ;
: reads ( -- flag )
    some { u } scratch u file read-file throw scratch over left u min str= swap +to place ;
: keys ( -- flag ) file key-file left if c@ 1 +to place else drop -1 then = ;
: line-length ( addr u -- u2 ) 2dup 10 scan nip -rot tuck 13 scan nip rot max - ;
: reads-line ( -- flag )
    100 random { room } scratch room file read-line throw { u more }
    left room min line-length u =  scratch u left drop u str= and  more left nip 0> = and
    u +to place  u room < if left s\" \r\n" string-prefix? if 2 else left nip 1 min then +to place then ;
: moves ( -- flag ) 2 random if size 1+ random else place 300 random - 0 max then to place  place 0 file reposition-file 0= ;
: knows ( -- flag ) file file-position throw drop place =  file file-size throw drop size = and ;
create steps ' writes , ' emits , ' reads , ' keys , ' reads-line , ' reads-line , ' moves , ' moves , ' knows ,
: exercised ( -- flag ) true 1500 0 do steps 9 random th perform and loop ;
t{ exercised file close-file s" random.tmp" slurp-file model size str= -> true 0 true }t

\ Another handle's writes are seen after a move.
s" shared.tmp" w/o create-file throw constant writer  s" shared.tmp" r/o open-file throw constant reader
t{ s" old" writer write-file writer flush-file reader key-file -> 0 0 'o' }t
t{ 0. writer reposition-file s" n" writer write-file writer flush-file 0. reader reposition-file reader key-file -> 0 0 0 0 'n' }t

\ That holds within a whole chunk that was read ahead too, and for a child's writes and a new file of the same name.
: first-byte ( fileid -- c ) >r 0. r@ reposition-file throw r> key-file ;
: wide ( c -- ) scratch 9000 rot fill s" wide.tmp" w/o create-file throw scratch 9000 third write-file throw close-file throw ;
'a' wide  s" wide.tmp" r/o open-file throw constant wide-reader  s" wide.tmp" r/w open-file throw constant wide-writer
t{ wide-reader first-byte wide-reader first-byte wide-reader file-position -> 'a' 'a' 1. 0 }t
t{ s" b" wide-writer write-file wide-writer flush-file wide-reader first-byte -> 0 0 'b' }t
t{ s" printf c 1<> wide.tmp" system wide-reader first-byte -> 'c' }t
t{ 0. wide-writer resize-file wide-reader first-byte -> 0 -1 }t
t{ 'd' wide wide-reader first-byte s" wide.tmp" w/o create-file throw close-file wide-reader first-byte -> 'd' 0 -1 }t

\ Output that was sent to a file does not follow its slot to the next one.
: reopen ( -- ) outfile-id close-file throw s" next.tmp" w/o create-file throw to file ." lost" ;
t{ ' reopen writer ' outfile-execute catch nip nip file close-file s" next.tmp" slurp-file nip -> -521 0 0 }t

\ More files than the first table has slots.
create ids 100 cells allot
: all-open? ( -- flag ) true 100 0 do s" shared.tmp" r/o open-file throw ids i th ! loop
    100 0 do ids i th @ dup key-file 'n' = swap close-file 0= and and loop ;
t{ all-open? -> true }t

\ Closing a pipe waits for its command, by either word.
: piped ( -- fileid ) s" sleep 0.1; cat > piped.tmp" w/o open-pipe throw s" abc" third write-file throw ;
t{ piped close-file s" piped.tmp" slurp-file s" abc" str= s" piped.tmp" delete-file -> 0 true 0 }t
t{ piped close-pipe s" piped.tmp" slurp-file s" abc" str= -> 0 0 true }t

t{ s\" a\zb" w/o create-file nip s" a" file-status nip -> -514 -514 }t
