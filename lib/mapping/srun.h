/* The options of srun that placement leaves alone, for the launchers that may be started by it. */
#ifndef RW_MAPPING_SRUN_H
#define RW_MAPPING_SRUN_H

#define RW_SRUN_OTHER_OPTIONS                                                                    \
    " A B c C d D e G i J L M o p q S t T W x account chdir comment constraint cpus-per-task"    \
    " cpu-freq error exclude export gpus gpus-per-node gpus-per-task gpu-bind gres hint input"   \
    " job-name jobid licenses mem mem-bind mem-per-cpu mem-per-gpu mpi network open-mode output" \
    " partition qos reservation signal task-epilog task-prolog threads-per-core time wait "

#endif
