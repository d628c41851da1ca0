import java.util.*;
import java.util.concurrent.*;

/** Has 40 threads take 256 KiB each in every step, and prints how many bytes they held. */
class Grow {
    static final int THREADS = 40, BLOCKS = 8, BLOCK_BYTES = 32 << 10;

    public static void main(String[] args) throws Exception {
        var allGrown = new CyclicBarrier(THREADS);
        Callable<Long> grow = () -> {
            var held = new ArrayList<byte[]>();
            for (int step = Integer.parseInt(args[0]); step > 0; step--) {
                for (int i = 0; i < BLOCKS; i++) {
                    var block = new byte[BLOCK_BYTES];
                    block[BLOCK_BYTES - 1] = 1;
                    held.add(block);
                }
                Thread.sleep(50);
            }
            allGrown.await();
            Thread.sleep(5000);
            return held.stream().mapToLong(block -> block.length * block[BLOCK_BYTES - 1]).sum();
        };
        var pool = Executors.newFixedThreadPool(THREADS);
        long bytes = 0;
        for (var result : pool.invokeAll(Collections.nCopies(THREADS, grow))) {
            bytes += result.get();
        }
        pool.shutdown();
        System.out.println(bytes);
    }
}
