package dev.openrec.ingest.search;

import dev.openrec.core.OpenrecException;
import dev.openrec.core.ProgressListener;
import dev.openrec.core.bytes.ByteReader;
import dev.openrec.core.bytes.ByteWriter;
import dev.openrec.core.feature.Entity;
import dev.openrec.core.feature.EntityKind;
import dev.openrec.core.message.EntityType;
import dev.openrec.core.message.Message;
import dev.openrec.core.message.Mutation;
import dev.openrec.core.message.RejectionException;
import dev.openrec.history.files.ExternalSort;
import dev.openrec.history.files.FileLocation;
import dev.openrec.history.files.TempFolder;
import dev.openrec.history.log.HistoryCompaction;
import dev.openrec.history.log.HistoryFile;
import dev.openrec.history.log.HistoryListing;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What state a history is in.
 *
 * @param partitions in order of path
 * @param gaps days without an event file, between the first and the last that has one
 * @param junk by reason
 * @param hottest for each kind, the entities that the most distinct event lines name
 */
public record HistoryInspection(
        List<Partition> partitions, List<Gap> gaps, Map<String, Junk> junk, Map<EntityKind, List<BusyEntity>> hottest) {
    private static final int HOTTEST = 5;

    /** One folder of files. {@code day} is null if it is not a day's. A repeat counts where its later copy is. */
    public record Partition(
            EntityType type,
            String folder,
            @Nullable LocalDate day,
            long files,
            long smallFiles,
            long bytes,
            long lines,
            long junk,
            long repeats) {
        /** Whether a compaction would merge some of its files, once the day is over. */
        public boolean needsCompaction() {
            return day != null && smallFiles > 1;
        }
    }

    /** Both days are included. */
    public record Gap(LocalDate from, LocalDate to) {}

    public record Junk(long lines, String example) {}

    public record BusyEntity(String id, long events) {}

    /** Counts one file. */
    private static final class FileCounts implements ParallelHistoryScan.Visitor {
        final Map<String, Junk> junk = new TreeMap<>();
        final HistoryFile file;
        final int index;
        final ExternalSort byDigest;
        long valid;
        long repeats;

        FileCounts(HistoryFile file, int index, ExternalSort byDigest) {
            this.file = file;
            this.index = index;
            this.byDigest = byDigest;
        }

        @Override
        public void message(Message message, long line) throws IOException {
            valid++;
            Mutation mutation = message.mutation();
            ByteWriter entry = new ByteWriter()
                    .fixed(mutation.version().digest())
                    .tag(EntityType.ALL.indexOf(mutation.type()))
                    .fixed(index);
            for (EntityKind kind : EntityKind.values()) {
                entry.text(
                        mutation instanceof Mutation.OfEvent of
                                        && !mutation.version().deleted()
                                ? kind.idIn(of.event())
                                : null);
            }
            byDigest.add(entry.toBytes());
        }

        @Override
        public void junk(RejectionException why, long line) {
            junk.merge(
                    why.reason().toString(),
                    new Junk(1, file.path() + " line " + line + ": " + why.detail()),
                    HistoryInspection::sum);
        }

        long junkLines() {
            return junk.values().stream().mapToLong(Junk::lines).sum();
        }
    }

    public static HistoryInspection of(FileLocation history, ProgressListener progress) {
        return HistoryListing.read(history, listed -> {
            try (TempFolder scratch = TempFolder.create();
                    ExternalSort byDigest = new ExternalSort(scratch.folder());
                    BusiestEntityCounter popularity = new BusiestEntityCounter(scratch.folder())) {
                List<FileCounts> tallies = IntStream.range(0, listed.files().size())
                        .mapToObj(index -> new FileCounts(listed.files().get(index), index, byDigest))
                        .toList();
                new ParallelHistoryScan(history, listed.files(), progress).run("Reading history", tallies::get);
                progress.advance("Counting repeats", 0, 0);
                countDistinct(byDigest.sorted(), tallies, popularity);
                Map<String, Junk> junk = new TreeMap<>();
                tallies.forEach(tally ->
                        tally.junk.forEach((reason, some) -> junk.merge(reason, some, HistoryInspection::sum)));
                List<Partition> partitions = partitionsOf(history, tallies);
                return new HistoryInspection(partitions, gapsIn(partitions), junk, popularity.top(HOTTEST));
            } catch (IOException e) {
                throw OpenrecException.because("Cannot sort in the temporary folder", e);
            }
        });
    }

    private static void countDistinct(
            Iterator<byte[]> sorted, List<FileCounts> tallies, BusiestEntityCounter popularity) throws IOException {
        long lastDigest = 0;
        int lastType = -1;
        while (sorted.hasNext()) {
            ByteReader entry = new ByteReader(sorted.next());
            long digest = entry.fixed();
            int type = entry.tag();
            FileCounts tally = tallies.get((int) entry.fixed());
            if (digest == lastDigest && type == lastType) {
                tally.repeats++;
                continue;
            }
            for (EntityKind kind : EntityKind.values()) {
                String id = entry.textOrNull();
                if (id != null) {
                    popularity.add(new Entity(kind, id));
                }
            }
            lastDigest = digest;
            lastType = type;
        }
    }

    private static List<Partition> partitionsOf(FileLocation history, List<FileCounts> tallies) {
        return tallies.stream()
                .collect(Collectors.groupingBy(tally -> tally.file.folder(), TreeMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(files -> {
                    HistoryFile first = files.get(0).file;
                    return new Partition(
                            first.entityType(),
                            first.folder(),
                            first.day().orElse(null),
                            files.size(),
                            files.stream()
                                    .filter(tally -> HistoryCompaction.isSmall(history, tally.file))
                                    .count(),
                            files.stream().mapToLong(tally -> tally.file.size()).sum(),
                            files.stream()
                                    .mapToLong(tally -> tally.valid + tally.junkLines())
                                    .sum(),
                            files.stream().mapToLong(FileCounts::junkLines).sum(),
                            files.stream().mapToLong(tally -> tally.repeats).sum());
                })
                .toList();
    }

    private static List<Gap> gapsIn(List<Partition> partitions) {
        List<LocalDate> days = partitions.stream()
                .filter(partition -> partition.type() == EntityType.EVENT && partition.lines() > 0)
                .flatMap(partition -> Stream.ofNullable(partition.day()))
                .sorted()
                .toList();
        return IntStream.range(1, days.size())
                .mapToObj(i -> new Gap(days.get(i - 1).plusDays(1), days.get(i).minusDays(1)))
                .filter(gap -> !gap.from().isAfter(gap.to()))
                .toList();
    }

    private static Junk sum(Junk first, Junk second) {
        return new Junk(first.lines() + second.lines(), first.example());
    }
}
