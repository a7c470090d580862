\ Sorts pseudo-random numbers with quicksort, and short runs by insertion.

200000 constant items
create numbers items cells allot
variable seed

: random ( -- u ) seed @ 6364136223846793005 * 1442695040888963407 + dup seed ! 33 rshift ;
: scramble ( -- ) items 0 do random numbers i cells + ! loop ;
: exchange ( addr1 addr2 -- ) over @ over @ swap rot ! swap ! ;

: sink ( first addr -- )
    dup @ >r begin 2dup < while dup cell - @ r@ > while dup cell - tuck @ swap ! repeat then
    r> swap ! drop ;

: insertion ( first last -- ) cell+ over ?do dup i sink cell +loop drop ;

: partition ( first last -- left-last right-first )
    2dup over - 2/ cell negate and + @ >r
    begin
        swap begin dup @ r@ < while cell+ repeat
        swap begin dup @ r@ > while cell - repeat
        2dup <= if 2dup exchange swap cell+ swap cell - then
        2dup >
    until swap r> drop ;

: quicksort ( first last -- )
    2dup swap - 12 cells < if insertion exit then
    2dup partition rot recurse recurse ;

: checksum ( -- n ) 0 items 0 do 31 * numbers i cells + @ + loop ;

: main ( -- n )
    1 seed ! 0 15 0 do scramble numbers dup items 1- cells + quicksort checksum xor loop ;

main -7858139627060783179 <> throw
