mkdir release
printf 'epoch,accuracy\n1,0.71\n2,0.92\n' >release/scores.csv
printf '{"version": "1.0", "built": "%s"}\n' "$(date -u +%FT%TZ)" >release/build.json
(cd release && sha256sum build.json scores.csv >SHA256SUMS)

tar --numeric-owner -czf out/release.tar.gz release
tar --numeric-owner -b 1 -cf out/scores.tar release/scores.csv
zip -qr out/release.zip release
gzip -c release/scores.csv >out/scores.csv.gz

cd out
sha256sum release.tar.gz release.zip scores.csv.gz scores.tar >SHA256SUMS
sha512sum SHA256SUMS >SHA256SUMS.sha512
