apiVersion: snug.dev/v1alpha1
kind: Workflow
metadata:
  name: montage
spec:
  application: montage
  parameters:
    grid: "2"                     # images along a side of the mosaic
    pixels: "200"                 # pixels along a side of an image
  workspace: {size: 1Gi}
  templates:
  - name: sky                     # overlapping images of noise, each with its own tilt and background
    container:
      image: snug-montage:dev
      command:
      - sh
      - -ec
      - |
        for i in $(seq 0 $((SNUG_PARAM_GRID * SNUG_PARAM_GRID - 1))); do
          awk -v i="$i" -v grid="$SNUG_PARAM_GRID" -v pixels="$SNUG_PARAM_PIXELS" 'BEGIN {
            scale = 0.0003; step = 0.7 * pixels * scale
            print "SIMPLE  = T\nBITPIX  = -64\nNAXIS   = 2\nNAXIS1  = " pixels "\nNAXIS2  = " pixels
            print "CTYPE1  = \047RA---TAN\047\nCTYPE2  = \047DEC--TAN\047\nEQUINOX = 2000"
            print "CRVAL1  = " 150 + i % grid * step "\nCRVAL2  = " 2 + int(i / grid) * step
            print "CDELT1  = " (-scale) "\nCDELT2  = " scale "\nCRPIX1  = " pixels / 2 "\nCRPIX2  = " pixels / 2
            print "CROTA2  = " i % 5 "\nEND"
          }' > /tmp/image.hdr
          mMakeImg -n 1 -b "$i" "$i" "$i" "$i" /tmp/image.hdr "$SNUG_OUT/tile-$i.fits"
        done
  - name: frame
    container:
      image: snug-montage:dev
      command: [sh, -ec, 'mImgtbl "$SNUG_IN/sky" /tmp/sky.tbl; mMakeHdr /tmp/sky.tbl "$SNUG_OUT/mosaic.hdr"']
  - name: project
    container:
      image: snug-montage:dev
      command: [sh, -ec, 'mProjectPP "$SNUG_IN/sky/$SNUG_ITEM" "$SNUG_OUT/$SNUG_ITEM" "$SNUG_IN/frame/mosaic.hdr"']
  - name: model                   # fits a plane to each overlap, and solves for the backgrounds
    container:
      image: snug-montage:dev
      command:
      - sh
      - -ec
      - |
        cd /tmp
        mkdir tiles diffs
        ln -s "$SNUG_IN"/project/*/*.fits tiles
        mImgtbl tiles "$SNUG_OUT/tiles.tbl"
        mOverlaps "$SNUG_OUT/tiles.tbl" overlaps.tbl
        mDiffExec -p tiles overlaps.tbl "$SNUG_IN/frame/mosaic.hdr" diffs
        mFitExec overlaps.tbl planes.tbl diffs
        mBgModel "$SNUG_OUT/tiles.tbl" planes.tbl "$SNUG_OUT/corrections.tbl"
  - name: correct
    container:
      image: snug-montage:dev
      command:
      - sh
      - -ec
      - |
        cd "$SNUG_IN/project/$SNUG_ITEM"
        mBackground -t "$SNUG_ITEM" "$SNUG_OUT/$SNUG_ITEM" "$SNUG_IN/model/tiles.tbl" "$SNUG_IN/model/corrections.tbl"
  - name: mosaic
    container:
      image: snug-montage:dev
      command:
      - sh
      - -ec
      - |
        cd /tmp
        mkdir tiles
        ln -s "$SNUG_IN"/correct/*/*.fits tiles
        mImgtbl tiles tiles.tbl
        mAdd -p tiles tiles.tbl "$SNUG_IN/frame/mosaic.hdr" "$SNUG_OUT/mosaic.fits"
        mViewer -gray "$SNUG_OUT/mosaic.fits" -1s max gaussian -out "$SNUG_OUT/mosaic.png"
  tasks:
  - {name: sky, template: sky}
  - {name: frame, template: frame, dependsOn: [sky]}
  - {name: project, template: project, dependsOn: [frame], forEach: {outputOf: sky}}
  - {name: model, template: model, dependsOn: [frame, project]}
  - {name: correct, template: correct, dependsOn: [model], forEach: {itemOf: project}}
  - {name: mosaic, template: mosaic, dependsOn: [frame, correct]}
