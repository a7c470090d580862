\ Structures in both styles.
begin-structure point  cfield: tag  wfield: small  field: x  lfield: medium  ffield: y  3 +field rest
: early point ;
end-structure
t{ 0 tag 0 small 0 x 0 medium 100 y 0 rest point early -> 0 2 8 16 124 32 35 35 }t
t{ : compiled x y ; 1 compiled 1 ' x execute ' x >body @ -> 33 9 8 }t
t{ point extend-structure more 2field: pair end-structure 0 pair more -> 40 56 }t
t{ 1 2 ' end-structure catch nip nip -> -22 }t

struct  char% field letter  cell% field number  sfloat% 3 * field triple  end-struct record%
t{ 0 letter 0 number 0 triple record% -> 0 8 16 8 32 }t
t{ record% char% field extra end-struct longer% 0 extra longer% %size longer% %alignment -> 32 40 8 }t
t{ 1 c, record% %allot dup 7 and here rot - -> 0 32 }t
t{ record% %alloc free -> 0 }t
