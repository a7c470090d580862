\ Blocks. It runs in an empty folder.

: line! ( addr u block line -- ) c/l * swap block + swap move update ;

s" screens.fb" open-blocks
t{ 5 block c@ 5 block 5 buffer = -> bl true }t
s" 1 \ a comment ends with its line" 1 0 line!
s" blk @ 1 +load 5" 1 1 line!
s" 3 --> never" 2 0 line!
s" 4" 3 0 line!
t{ 1 updated? 5 updated? -> true false }t
t{ 1 load blk @ -> 1 1 3 4 5 0 }t
t{ flush 1 updated? 2 3 thru -> false 3 4 4 }t
t{ s" 9" 3 0 line! empty-buffers 3 load -> 4 }t

\ More blocks than buffers
: number-blocks 110 10 do i i block ! update loop ;
: sum-blocks 0 110 10 do i block @ + loop ;
t{ number-blocks sum-blocks save-buffers s" screens.fb" slurp-file nip -> 5950 110 1024 * }t

t{ [: 3 list ;] >string-execute s\" Screen 3 not modified\n 0 4 " string-prefix? scr @ -> true 3 }t
t{ 0 ' load catch nip -1 ' block catch nip -> -35 -35 }t
