# shellcheck shell=bash
# A Montage mosaic of synthetic sky images: reproject, match backgrounds, add, shrink and draw.

record_montage() {
	need mProjectPP "apt-get install montage"
	local shape number=0
	# Images along a side, and pixels along an image's side. The order mixes small and large.
	for shape in "2 500" "3 350" "2 900" "3 600" "4 300" "2 700" "3 450" "4 500" "2 1100" "3 750"; do
		start_run $((++number))
		# shellcheck disable=SC2086
		make_sky $shape
		mosaic >/dev/null
	done
}

# make_sky GRID PIXELS makes overlapping images of noise, each with its own size, tilt and background.
make_sky() {
	local grid=$1 pixels=$2 i
	mkdir raw projected diffs corrected
	for ((i = 0; i < grid * grid; i++)); do
		awk -v i=$i -v grid="$grid" -v pixels="$pixels" 'BEGIN {
			srand(pixels + i); scale = 0.0003; step = 0.72 * pixels * scale
			width = int(pixels * (0.8 + 0.4 * rand())); height = int(pixels * (0.8 + 0.4 * rand()))
			print "SIMPLE  = T\nBITPIX  = -64\nNAXIS   = 2\nNAXIS1  = " width "\nNAXIS2  = " height
			print "CTYPE1  = \047RA---TAN\047\nCTYPE2  = \047DEC--TAN\047\nEQUINOX = 2000"
			print "CRVAL1  = " 150 + i % grid * step "\nCRVAL2  = " 2 + int(i / grid) * step
			print "CDELT1  = " (-scale) "\nCDELT2  = " scale "\nCRPIX1  = " width / 2 "\nCRPIX2  = " height / 2
			print "CROTA2  = " 6 * rand() - 3 "\nEND"
		}' >image.hdr
		mMakeImg -n 1 -b $((i % 5)) $((i % 3)) $((i % 4)) $((i % 2)) image.hdr "raw/$i.fits" >/dev/null
	done
	mImgtbl raw raw.tbl >/dev/null
	mMakeHdr raw.tbl mosaic.hdr >/dev/null
}

mosaic() {
	local file i a b diff plane projected=() fitted=() corrected=()
	for file in raw/*.fits; do
		i=$(basename "$file" .fits)
		step mProjectPP "$i" --in "$file" --out "projected/$i.fits" --out "projected/${i}_area.fits" -- \
			mProjectPP "$file" "projected/$i.fits" mosaic.hdr
		projected+=(--parent "mProjectPP-$i")
	done
	step mImgtbl "" "${projected[@]}" --in projected --out images.tbl -- mImgtbl projected images.tbl
	step mOverlaps "" --parent mImgtbl --in images.tbl --out diffs.tbl -- mOverlaps images.tbl diffs.tbl

	while read -r a b diff; do
		step mDiff "$a-$b" --parent mOverlaps --parent "mProjectPP-$a" --parent "mProjectPP-$b" \
			--in "projected/$a.fits" --in "projected/${a}_area.fits" --in "projected/$b.fits" --in "projected/${b}_area.fits" \
			--out "diffs/$diff.fits" --out "diffs/${diff}_area.fits" -- \
			mDiff "projected/$a.fits" "projected/$b.fits" "diffs/$diff.fits" mosaic.hdr </dev/null
		fitted+=(--parent "mDiff-$a-$b")
	done < <(awk '!/^[|\\]/ { gsub(/\.fits|projected\//, ""); print $3, $4, $5 }' diffs.tbl)
	step mFitExec "" "${fitted[@]}" --in diffs --out fits.tbl -- mFitExec diffs.tbl fits.tbl diffs
	step mBgModel "" --parent mFitExec --in images.tbl --in fits.tbl --out corrections.tbl -- \
		mBgModel images.tbl fits.tbl corrections.tbl

	for file in raw/*.fits; do
		i=$(basename "$file" .fits)
		# The plane to subtract is listed under the image's number in the table.
		read -ra plane < <(awk -v name="$i.fits" 'NR == FNR { if ($NF == name) id = $1; next } $1 == id { print $2, $3, $4 }' \
			images.tbl corrections.tbl)
		step mBackground "$i" --parent mBgModel --parent "mProjectPP-$i" \
			--in "projected/$i.fits" --in "projected/${i}_area.fits" --out "corrected/$i.fits" --out "corrected/${i}_area.fits" -- \
			mBackground "projected/$i.fits" "corrected/$i.fits" "${plane[@]}"
		corrected+=(--parent "mBackground-$i")
	done
	mImgtbl corrected corrected.tbl
	step mAdd "" "${corrected[@]}" --in corrected --out mosaic.fits --out mosaic_area.fits -- \
		mAdd -p corrected corrected.tbl mosaic.hdr mosaic.fits
	step mShrink "" --parent mAdd --in mosaic.fits --out small.fits -- mShrink mosaic.fits small.fits 2
	step mViewer "" --parent mShrink --in small.fits --out mosaic.png -- mViewer -gray small.fits -1s max gaussian -out mosaic.png
}
