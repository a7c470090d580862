\ Gforth's further control structures.
t{ : up +do i loop ; 2 -1 up 1 1 up -1 1 up -> -1 0 1 }t
t{ : unsigned-up u+do i loop ; 1 -1 unsigned-up 3 1 unsigned-up -> 1 2 }t
t{ : down -do i 2 -loop ; 0 4 down 0 3 down 0 0 down 1 -1 down -> 4 2 3 1 }t
t{ : unsigned-down u-do i 1 -loop ; -1 1 unsigned-down -3 -1 unsigned-down -> -1 -2 }t
t{ : down-to -[do i -1 +loop ; 0 1 down-to 5 5 down-to 1 0 down-to -> 1 0 5 }t
t{ : unsigned-down-to u-[do i -1 +loop ; -1 0 unsigned-down-to -2 -1 unsigned-down-to -> -1 -2 }t
t{ : counted for i next ; 2 counted 0 counted -> 2 1 0 0 }t
t{ : nested 1 for 1 for j 2* i + next next ; nested -> 3 2 1 0 }t
t{ : leaving 9 for i 7 = ?leave i next ; leaving -> 9 8 }t
t{ : early ?exit 1 ; 0 early 5 early -> 1 }t
t{ : nonzero ?dup-if 1+ else 9 endif ; 0 nonzero 1 nonzero -> 9 2 }t
t{ : zero ?dup-0=-if 9 endif ; 0 zero 1 zero -> 9 1 }t

: steps ( n -- u )
    0 swap case 1 of endof dup 1 and ?of 3 * 1+ 1 under+ contof 2/ 1 under+ next-case ;
t{ 1 steps 6 steps -> 0 8 }t

t{ : upward array>mem mem+do i loop ; 100 3 8 upward 100 0 8 upward -> 100 108 116 }t
t{ : downward mem-do 2 0 do j i + loop loop ; 100 16 8 downward 100 0 8 downward -> 108 109 100 101 }t
