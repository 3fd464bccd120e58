package dev.openrec.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HiveAddressTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                ";password=hunter2",
                ";password=a;hunter2",
                ";password=a?hunter2",
                ";password=a#hunter2",
                ";http.cookie.SID=hunter2"
            })
    void aUrlInTheDriversMessageLosesItsOptionsWhateverServerItNames(String options) {
        HiveAddress address = new HiveAddress("jdbc:hive2://127.0.0.1:1/" + options, null, null, Duration.ofSeconds(1));
        String discovered = address.forDriver().replace("127.0.0.1:1", "127.0.0.1:2");

        assertThat(address.masked("Tried " + address.forDriver() + " and " + discovered + " in vain"))
                .isEqualTo("Tried jdbc:hive2://127.0.0.1:1 and jdbc:hive2://127.0.0.1:2 in vain");
    }

    @ParameterizedTest
    @CsvSource({
        ";user=u;password=a%20b+c, given, given, , a b+c",
        ";password=hunter2;ssl=true, given, , given, hunter2",
        ";password=hunter2, , given, , given"
    })
    void aPasswordInTheUrlReachesTheDriverApartFromIt(
            String options, String user, String password, String loginUser, String loginPassword) {
        HiveAddress address =
                new HiveAddress("jdbc:hive2://127.0.0.1:1/" + options, user, password, Duration.ofSeconds(1));

        assertThat(address.forDriver())
                .doesNotContain("password")
                .contains(options.replaceFirst(";password=[^;]*", ""));
        assertThat(address.leavesSecretInUrl()).isFalse();
        assertThat(new HiveAddress(
                                "jdbc:hive2://127.0.0.1:1/" + options + ";trustStorePassword=x",
                                user,
                                password,
                                Duration.ofSeconds(1))
                        .leavesSecretInUrl())
                .isTrue();
        assertThat(address.login().getProperty("user")).isEqualTo(loginUser);
        assertThat(address.login().getProperty("password")).isEqualTo(loginPassword);
    }
}
