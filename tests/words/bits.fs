\ Bit words, kinds of division, sized memory and random numbers.
t{ $8000000000000001 4 rol $18 4 ror -> $18 $8000000000000001 }t
t{ : rotations 1 rol swap 65 ror ; 1 -2 rotations -> -3 1 63 lshift }t
t{ $F80000001 4 lrol $F00000018 4 lror $F00000018 0 lrol -> $18 $80000001 $18 }t
t{ $F8001 4 wrol $18 4 wror $18 20 wrol -> $18 $8001 $180 }t
t{ %0011 %1100 %1010 mux 1 2 4 select 1 2 0 select -> %0110 1 2 }t
t{ 1 >pow2 5 >pow2 8 >pow2 0 >pow2 -> 1 8 8 0 }t
t{ $180 c>s $18000 w>s $180000000 l>s $17F c>s -> -128 -32768 -2147483648 127 }t
t{ $0102030405060708 dup x>< swap dup l>< swap w>< -> $0807060504030201 $08070605 $0807 }t

t{ -7 2 /mods -7 2 /modf -> -1 -3 1 -4 }t
t{ -7 3 2 */s -7 3 2 */f -1 2 4 u*/ -> -10 -11 -1 1 rshift }t

create bytes 16 allot
t{ $01020304 bytes be-l! bytes c@ bytes le-ul@ bytes be-uw@ -> 1 $04030201 $0102 }t
t{ -1 bytes ! bytes sw@ bytes uw@ bytes sl@ bytes ul@ bytes sc@ -> -1 $FFFF -1 $FFFFFFFF -1 }t
t{ 2 bytes w+! bytes @ -> $FFFFFFFFFFFF0001 }t
t{ 5 bytes 1 th! bytes 1 th@ 6 bytes cell+ !@ 1 bytes cell+ +!@ bytes cell+ @ -> 5 5 6 7 }t
t{ align here 1 c, walign 2 w, lalign 3 l, 4 x, dup 2 + w@ over 4 + l@ rot here - -> 2 3 -16 }t
t{ 7 3 *aligned 9 3 *aligned -> 9 9 }t

t{ 0 seed! rnd rnd -> $E220A8397B1DCDAF $6E789E6AA1B965F4 }t
: faces ( -- mask ) 0 1000 0 do 1 6 random lshift or loop ;
t{ faces -> %111111 }t
