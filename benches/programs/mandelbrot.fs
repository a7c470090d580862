\ Adds up the escape times of a picture of the Mandelbrot set, in floats.

200 constant patience

: escape-time ( -- n ) ( F: re im -- )
    {: f: re f: im :} 0e 0e
    patience 0 do
        fover fdup f* fover fdup f* fover fover f+ 4e f> if
            fdrop fdrop fdrop fdrop i unloop exit
        then
        f- re f+ frot frot f* 2e f* im f+
    loop fdrop fdrop patience ;

: coordinate ( n -- ) ( F: -- r ) s>f 256e f/ ;

: main ( -- n ) 0 320 -320 do 256 -576 do i coordinate j coordinate escape-time + loop loop ;

main 22310286 <> throw
