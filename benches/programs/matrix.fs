\ Multiplies integer matrices of 160 by 160.

160 constant side
: matrix ( "name" -- ) create side side * cells allot does> ( row column -- addr ) rot side * rot + cells + ;
matrix left-factor  matrix right-factor  matrix product

: fill-factors ( n -- )
    side 0 do side 0 do
        dup i j * + 255 and j i left-factor !  dup i - j + j i right-factor !
    loop loop drop ;

: inner ( row column -- n )
    0 side 0 do 2 pick i left-factor @ i 3 pick right-factor @ * + loop nip nip ;

: multiply ( -- ) side 0 do side 0 do j i inner j i product ! loop loop ;
: diagonal ( -- n ) 0 side 0 do i i product @ + loop ;

: main ( -- n ) 0 12 0 do i fill-factors multiply diagonal + loop ;

main 211118080 <> throw
