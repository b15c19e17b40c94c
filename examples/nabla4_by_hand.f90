! nabla4 as unstructured-nproma: what ICON does today: tables, in blocks of nproma points.
! This is what --emit writes, with one edit. Measure it with bench_mpi --kernel.
!
! Call the routines in order. Each computes all levels of the points that it is given, and must write nothing
! else. It needs the halos of what it reads at neighbours.
! In the place of a missing neighbour, a table names a point of zeros, whose coefficients are 0 too.
!
! The header lists the arrays that bench_mpi passes to the functions at the end of this file.
!
! torusbench kernel 1
! workload: nabla4
! variant: unstructured-nproma e2ecv=computed index_bits=32 loop_exchange=1
! precision: double
! routine 1: edge
!   u_vert: input vertex level double
!   v_vert: input vertex level double
!   z_nabla2_e: input edge level double
!   primal_normal_vert_v1: input edge E2C2V double
!   primal_normal_vert_v2: input edge E2C2V double
!   inv_vert_vert_length: input edge double
!   inv_primal_edge_length: input edge double
!   z_nabla4_e2: output edge level double
!   E2C2V index: table int32
!   E2C2V block: table int32
! end of the header

MODULE mo_nabla4
  IMPLICIT NONE
  PRIVATE
  PUBLIC :: wp, vp, i2, i8, compute_nabla4

  INTEGER, PARAMETER :: sp = SELECTED_REAL_KIND(6, 37), dp = SELECTED_REAL_KIND(12, 307), wp = dp, vp = dp
  INTEGER, PARAMETER :: i2 = SELECTED_INT_KIND(4), i8 = SELECTED_INT_KIND(18)

CONTAINS

  SUBROUTINE compute_nabla4(nproma, nlev, nblks_v, nblks_e, nranges, ranges, u_vert, v_vert, z_nabla2_e, &
    & primal_normal_vert_v1, primal_normal_vert_v2, inv_vert_vert_length, inv_primal_edge_length, z_nabla4_e2, &
    & vertex_idx, vertex_blk)
    INTEGER, INTENT(in) :: nproma, nlev, nblks_v, nblks_e, nranges
    ! A block, and its first and last index, as get_indices gives them in ICON.
    INTEGER, INTENT(in) :: ranges(3,nranges)
    REAL(vp), INTENT(in) :: u_vert(nproma,nlev,nblks_v)
    REAL(vp), INTENT(in) :: v_vert(nproma,nlev,nblks_v)
    REAL(wp), INTENT(in) :: z_nabla2_e(nproma,nlev,nblks_e)
    REAL(wp), INTENT(in) :: primal_normal_vert_v1(nproma,4,nblks_e)
    REAL(wp), INTENT(in) :: primal_normal_vert_v2(nproma,4,nblks_e)
    REAL(wp), INTENT(in) :: inv_vert_vert_length(nproma,nblks_e)
    REAL(wp), INTENT(in) :: inv_primal_edge_length(nproma,nblks_e)
    REAL(vp), INTENT(inout) :: z_nabla4_e2(nproma,nlev,nblks_e)
    INTEGER, INTENT(in) :: vertex_idx(nproma,nblks_e,4)
    INTEGER, INTENT(in) :: vertex_blk(nproma,nblks_e,4)

    INTEGER :: jr, jb, i_startidx, i_endidx, je, jk, jk0
    REAL(wp) :: p_3, p_4, z_value, p_1, p_2

    ! The caller starts the threads. A parallel region in here would hide from the compiler that no arrays overlap.
    !$OMP DO SCHEDULE(STATIC)
    DO jr = 1, nranges
      jb = ranges(1,jr)
      i_startidx = ranges(2,jr)
      i_endidx = ranges(3,jr)

      ! The edit: 16 levels at a time, so that the next edge finds their cache lines in the L1.
      DO jk0 = 1, nlev, 16
        !$ACC PARALLEL DEFAULT(PRESENT) ASYNC(1)
        !$ACC LOOP GANG VECTOR COLLAPSE(2) PRIVATE(p_3, p_4, z_value, p_1, p_2)
        DO je = i_startidx, i_endidx
          DO jk = jk0, MIN(jk0 + 15, nlev)
            p_3 = u_vert(vertex_idx(je,jb,3),jk,vertex_blk(je,jb,3)) * primal_normal_vert_v1(je,3,jb) &
              & + v_vert(vertex_idx(je,jb,3),jk,vertex_blk(je,jb,3)) * primal_normal_vert_v2(je,3,jb)
            p_4 = u_vert(vertex_idx(je,jb,4),jk,vertex_blk(je,jb,4)) * primal_normal_vert_v1(je,4,jb) &
              & + v_vert(vertex_idx(je,jb,4),jk,vertex_blk(je,jb,4)) * primal_normal_vert_v2(je,4,jb)
            z_value = 2.0_wp * z_nabla2_e(je,jk,jb)
            p_1 = u_vert(vertex_idx(je,jb,1),jk,vertex_blk(je,jb,1)) * primal_normal_vert_v1(je,1,jb) &
              & + v_vert(vertex_idx(je,jb,1),jk,vertex_blk(je,jb,1)) * primal_normal_vert_v2(je,1,jb)
            p_2 = u_vert(vertex_idx(je,jb,2),jk,vertex_blk(je,jb,2)) * primal_normal_vert_v1(je,2,jb) &
              & + v_vert(vertex_idx(je,jb,2),jk,vertex_blk(je,jb,2)) * primal_normal_vert_v2(je,2,jb)
            z_nabla4_e2(je,jk,jb) = (p_3 + p_4 - z_value) * (4.0_wp * inv_vert_vert_length(je,jb)**2) &
              & + (p_1 + p_2 - z_value) * (4.0_wp * inv_primal_edge_length(je,jb)**2)
          END DO
        END DO
        !$ACC END PARALLEL
      END DO
    END DO
    !$OMP END DO
    !$ACC WAIT(1)
  END SUBROUTINE compute_nabla4

END MODULE mo_nabla4

! The rest is for bench_mpi.

MODULE torusbench_entries
  USE, INTRINSIC :: iso_c_binding
  USE mo_nabla4
  IMPLICIT NONE

  TYPE, BIND(C) :: t_given
    TYPE(c_ptr) :: arrays
    INTEGER(c_long) :: levels, sizes(3), nproma
  END TYPE t_given

CONTAINS

  FUNCTION torusbench_1(given, ranges, nranges) BIND(C) RESULT(status)
    TYPE(t_given), INTENT(in) :: given
    INTEGER(c_long), VALUE :: nranges
    INTEGER(c_int), INTENT(in) :: ranges(3,nranges)
    INTEGER(c_int) :: status
    INTEGER :: nproma, nlev, nblks_v, nblks_e
    TYPE(c_ptr), POINTER :: arrays(:)
    REAL(vp), POINTER, CONTIGUOUS :: u_vert(:,:,:)
    REAL(vp), POINTER, CONTIGUOUS :: v_vert(:,:,:)
    REAL(wp), POINTER, CONTIGUOUS :: z_nabla2_e(:,:,:)
    REAL(wp), POINTER, CONTIGUOUS :: primal_normal_vert_v1(:,:,:)
    REAL(wp), POINTER, CONTIGUOUS :: primal_normal_vert_v2(:,:,:)
    REAL(wp), POINTER, CONTIGUOUS :: inv_vert_vert_length(:,:)
    REAL(wp), POINTER, CONTIGUOUS :: inv_primal_edge_length(:,:)
    REAL(vp), POINTER, CONTIGUOUS :: z_nabla4_e2(:,:,:)
    INTEGER, POINTER, CONTIGUOUS :: vertex_idx(:,:,:)
    INTEGER, POINTER, CONTIGUOUS :: vertex_blk(:,:,:)

    nproma = INT(given%nproma)
    nlev = INT(given%levels)
    nblks_v = INT(given%sizes(1) / nproma)
    nblks_e = INT(given%sizes(2) / nproma)

    CALL c_f_pointer(given%arrays, arrays, [10])
    CALL c_f_pointer(arrays(1), u_vert, [nproma, nlev, nblks_v])
    CALL c_f_pointer(arrays(2), v_vert, [nproma, nlev, nblks_v])
    CALL c_f_pointer(arrays(3), z_nabla2_e, [nproma, nlev, nblks_e])
    CALL c_f_pointer(arrays(4), primal_normal_vert_v1, [nproma, 4, nblks_e])
    CALL c_f_pointer(arrays(5), primal_normal_vert_v2, [nproma, 4, nblks_e])
    CALL c_f_pointer(arrays(6), inv_vert_vert_length, [nproma, nblks_e])
    CALL c_f_pointer(arrays(7), inv_primal_edge_length, [nproma, nblks_e])
    CALL c_f_pointer(arrays(8), z_nabla4_e2, [nproma, nlev, nblks_e])
    CALL c_f_pointer(arrays(9), vertex_idx, [nproma, nblks_e, 4])
    CALL c_f_pointer(arrays(10), vertex_blk, [nproma, nblks_e, 4])

    !$ACC DATA COPYIN(u_vert, v_vert, z_nabla2_e, primal_normal_vert_v1, primal_normal_vert_v2, inv_vert_vert_length, &
    !$ACC   inv_primal_edge_length, vertex_idx, vertex_blk) COPY(z_nabla4_e2)
    !$OMP PARALLEL
    CALL compute_nabla4(nproma, nlev, nblks_v, nblks_e, INT(nranges), ranges, u_vert, v_vert, z_nabla2_e, &
      & primal_normal_vert_v1, primal_normal_vert_v2, inv_vert_vert_length, inv_primal_edge_length, z_nabla4_e2, &
      & vertex_idx, vertex_blk)
    !$OMP END PARALLEL
    !$ACC END DATA
    status = 0
  END FUNCTION torusbench_1

END MODULE torusbench_entries
