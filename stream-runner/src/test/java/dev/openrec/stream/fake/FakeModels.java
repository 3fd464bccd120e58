package dev.openrec.stream.fake;

import dev.openrec.core.recall.Labels;
import dev.openrec.core.recall.Model;
import dev.openrec.core.recall.Neighbours;
import dev.openrec.core.recall.Scored;
import dev.openrec.stream.run.Models;
import dev.openrec.testkit.RandomShopping;
import dev.openrec.testkit.RecallRecount;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;

/** Random builds over the items of {@link RandomShopping}, which are ready at once. */
public final class FakeModels implements Models {
    private RecallRecount.Built built;
    private Loaded loaded;

    public FakeModels(Random random) {
        build(random);
    }

    public RecallRecount.Built built() {
        return built;
    }

    public void build(Random random) {
        built = new RecallRecount.Built(new HashMap<>(), new HashMap<>());
        Map<String, byte[]> entries = new HashMap<>();
        Model.Packer packer = new Model.Packer(entries::put);
        for (String scene : List.of("home", "search", "null")) {
            packer.addHot(scene, ranking("hot:{" + scene + "}", random));
            for (int item = 0; item < RandomShopping.ITEMS; item++) {
                packer.add(new Neighbours("p" + item, scene, ranking("item-cf-i2i:{p" + item + "}:" + scene, random)));
            }
        }
        for (int item = 0; item < RandomShopping.ITEMS; item += 2) {
            Labels labels = new Labels(
                    random.nextBoolean() ? "films" : "books", List.of(random.nextBoolean() ? "gore" : "new"));
            packer.addLabels("p" + item, labels);
            built.labels()
                    .put(
                            "p" + item,
                            List.of(
                                    "category:" + labels.category(),
                                    "tag:" + labels.tags().get(0)));
        }
        loaded = new Loaded("build " + random.nextInt(), new Model(entries::get));
    }

    @Override
    public Optional<Loaded> latest() {
        return Optional.of(loaded);
    }

    @Override
    public boolean isLoading() {
        return false;
    }

    @Override
    public void awaitLoading(Duration atMost) {}

    private List<Scored> ranking(String key, Random random) {
        List<Scored> ranking = random.ints(0, RandomShopping.ITEMS)
                .distinct()
                .limit(4)
                .mapToObj(item -> new Scored("p" + item, random.nextDouble()))
                .sorted(Scored.BEST_FIRST)
                .toList();
        built.sets().put(key, ranking.stream().collect(Collectors.toMap(Scored::item, Scored::score)));
        return ranking;
    }
}
